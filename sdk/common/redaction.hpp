// Takes out of a value what looks like a secret, by its name or its form. SecretMask hides known ones.
#pragma once

#include <unistd.h>

#include "tenon/support/encoding.hpp"
#include "tenon/support/secrets.hpp"

namespace tenon {

inline constexpr std::string_view redacted = "[hidden]";

/// Such as passwordHash, signing_key and X-Auth-Token, but not `key`, `publicKey` or `maxTokens`.
inline bool names_a_secret(std::string_view name) {
  if (name == "PWD" || name == "OLDPWD") return false;
  std::string word = lower_case(name);
  const bool ends_in_key = name.ends_with("Key") || word.ends_with("_key") || word.ends_with("-key");
  if (word.ends_with("_pass")) return true;
  std::erase_if(word, [](char letter) { return letter < 'a' || letter > 'z'; });
  constexpr std::array anywhere{"password",   "passwd", "passphrase", "secret",
                                "credential", "apikey", "privatekey"};
  constexpr std::array at_the_end{"token", "pwd", "accesskey", "signature", "authorization", "cookie"};
  constexpr std::array plain_keys{"key",     "publickey", "primarykey",    "foreignkey",
                                  "sortkey", "cachekey",  "idempotencykey"};
  return (ends_in_key && !has(plain_keys, word)) ||
         std::ranges::any_of(anywhere, [&](const char* part) { return contains(word, part); }) ||
         std::ranges::any_of(at_the_end, [&](const char* ending) { return word.ends_with(ending); });
}

namespace detail {

inline bool is_name_letter(char letter) {
  return (letter >= '0' && letter <= '9') || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') ||
         letter == '_' || letter == '-';
}

inline bool is_issued_key(std::string_view word) {
  constexpr std::array starts{"tenon_",      "sk-",    "sk_",   "whsec_", "ghp_", "gho_", "ghs_",
                              "github_pat_", "glpat-", "xoxb-", "xoxp-",  "AKIA", "ASIA", "AIza"};
  return word.size() >= 20 &&
         std::ranges::any_of(starts, [&](const char* start) { return word.starts_with(start); });
}

struct Stretch {
  std::size_t from = 0;
  std::size_t to = 0;
};

/// The value that follows a secret's name in `rest`: after = or :, or after a space for a flag.
inline Stretch value_after(std::string_view name, std::string_view rest) {
  const auto skip = [&](std::size_t at, const char* marks) {
    return std::min(rest.find_first_not_of(marks, at), rest.size());
  };
  std::size_t at = skip(skip(0, "\\\"'"), " \t");
  const char mark = at < rest.size() ? rest[at] : '\0';
  if (mark == '=' || mark == ':') {
    at = skip(at + 1, " \t");
  } else if (!rest.starts_with(' ') || (!name.starts_with("--") && name != "Bearer")) {
    return {};
  }
  // A list, or a text within another's quotes, has no end that is easy to find.
  if (at < rest.size() && contains("[{\\", rest.substr(at, 1)))
    return {at, std::min(rest.find('\n', at), rest.size())};
  const bool quoted = at < rest.size() && (rest[at] == '"' || rest[at] == '\'');
  if (!quoted)
    return {at, std::min(rest.find_first_of(mark == ':' ? "\r\n\"'" : " \t\r\n\"'", at), rest.size())};
  std::size_t end = at + 1;
  while (end < rest.size() && rest[end] != rest[at]) end += rest[end] == '\\' ? 2 : 1;
  return {at + 1, std::min(end, rest.size())};
}

/// The part of `rest` that is secret, given the word before it.
inline Stretch secret_after(std::string_view word, std::string_view rest) {
  if (rest.starts_with("://")) {
    const auto authority = rest.substr(0, rest.find_first_of("/ \t\r\n\"'", 3));
    const auto at = authority.rfind('@');
    const auto colon = authority.find(':', 3);
    return at == std::string_view::npos || colon > at ? Stretch{} : Stretch{colon + 1, at};
  }
  if ((word == "-u" || word == "--user") && rest.starts_with(' ')) {
    const auto pair = rest.substr(0, rest.find_first_of(" \t\r\n", 1));
    return contains(pair, ":") ? Stretch{pair.find(':') + 1, pair.size()} : Stretch{};
  }
  if (word == "-----BEGIN" && contains(rest.substr(0, 40), "PRIVATE KEY"))
    return {1, std::min(rest.find("-----END"), rest.size())};
  return word == "Bearer" || names_a_secret(word) ? value_after(word, rest) : Stretch{};
}

}  // namespace detail

/// Covers NAME=VALUE, "name": "value", a header, a flag, a URL's password, a private key and issued keys.
inline std::string redact_text(std::string_view text) {
  std::string kept;
  while (!text.empty()) {
    const auto size = std::ranges::find_if_not(text, detail::is_name_letter) - text.begin();
    const auto word = text.substr(0, std::max<std::size_t>(1, size));
    text.remove_prefix(word.size());
    kept += detail::is_issued_key(word) ? redacted : word;
    const auto [from, to] = size == 0 ? detail::Stretch{} : detail::secret_after(word, text);
    if (from == to) continue;
    kept += concat(text.substr(0, from), redacted);
    text.remove_prefix(to);
  }
  return kept;
}

class Redactor {
 public:
  /// It also knows the values of this process's variables whose names say that they are secrets.
  Redactor() {
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
      const std::string_view variable = *entry;
      const auto name = variable.substr(0, variable.find('='));
      if (name.size() < variable.size() && names_a_secret(name))
        known_.add(trim(variable.substr(name.size() + 1)));
    }
  }

  /// A longer text is cut.
  std::string text(std::string_view given, std::size_t longest) const {
    // A secret that crosses the cut is seen whole.
    constexpr std::size_t overlap = 1024;
    std::string seen(given.substr(0, longest + overlap));
    known_.hide(seen, 8);
    seen = redact_text(seen);
    if (given.size() <= longest) return seen;
    const auto safe =
        given.size() <= longest + overlap ? seen.size() : seen.size() - std::min(seen.size(), overlap);
    return concat(utf8_prefix(seen, std::min(longest, safe)), "... (", given.size(), " bytes)");
  }

  /// Also hides the "value" beside a "key" or "name" that names a secret, and the word after such a flag.
  Json value(const Json& given, std::size_t longest_text) const {
    if (given.is_string()) return text_or_json(given.get_ref<const std::string&>(), longest_text);
    if (!given.is_structured()) return given;
    Json kept(given.type());
    if (given.is_array()) {
      bool hides_next = false;
      for (const Json& item : given) {
        kept.push_back(hides_next ? Json(redacted) : value(item, longest_text));
        const std::string_view word =
            item.is_string() ? item.get_ref<const std::string&>() : std::string_view();
        hides_next = word.starts_with("--") && !contains(word, "=") && names_a_secret(word);
      }
      return kept;
    }
    const bool pair = names_a_secret(text_of(given, "key")) || names_a_secret(text_of(given, "name"));
    for (const auto& [name, item] : given.get_ref<const Json::object_t&>()) {
      const bool secret =
          (names_a_secret(name) || (pair && name == "value")) && !item.is_null() && !item.is_boolean();
      kept[name] = secret ? Json(redacted) : value(item, longest_text);
    }
    return kept;
  }

 private:
  /// Verbs take JSON as text.
  std::string text_or_json(std::string_view given, std::size_t longest) const {
    constexpr std::size_t longest_json = std::size_t{1} << 20;
    if (given.size() > longest_json || (!given.starts_with('{') && !given.starts_with('[')))
      return text(given, longest);
    const auto parsed = parse_json(given);
    const Json safe = parsed ? value(*parsed, longest) : Json();
    if (!parsed || safe == *parsed) return text(given, longest);
    const std::string whole = dump(safe);
    return concat(utf8_prefix(whole, longest), whole.size() > longest ? "..." : "");
  }

  SecretMask known_;
};

}  // namespace tenon
