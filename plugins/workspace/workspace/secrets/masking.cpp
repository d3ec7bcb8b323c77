#include "secrets/masking.hpp"

#include <set>

#include "common/redaction.hpp"

namespace tenon::workspace {
namespace {

constexpr auto nowhere = std::string_view::npos;

/// Writes over parts of a text, in a copy of it.
class Marker {
 public:
  explicit Marker(std::string_view content) : content_(content), masked_{std::string(content)} {}

  /// `part` lies in the text. A number stays one, for the program that reads it.
  void cover(std::string_view part) {
    const char filler = part.find_first_not_of("0123456789") == nowhere ? '0' : 'x';
    for (const char& letter : part) {
      if (letter != '\n' && letter != '\r') masked_.text[&letter - content_.data()] = filler;
    }
  }
  void name(std::string_view variable) { masked_.names.emplace_back(variable); }
  Masked take() { return std::move(masked_); }

 private:
  std::string_view content_;
  Masked masked_;
};

std::string_view up_to(std::string_view text, const char* marks) {
  return text.substr(0, text.find_first_of(marks));
}

/// The end of a key in base64 looks like an assignment too.
bool is_a_variable(std::string_view name, std::string_view value) {
  const auto is_allowed = [](char letter) { return detail::is_name_letter(letter) || letter == '.'; };
  const bool mixed_case = name.find_first_of("abcdefghijklmnopqrstuvwxyz") != nowhere && !contains(name, "_");
  return !name.empty() && std::ranges::all_of(name, is_allowed) &&
         !(mixed_case && value.find_first_not_of('=') == nowhere);
}

/// Programs decide by these, and nobody has them for a secret.
bool is_plain_value(std::string_view name, std::string_view value) {
  constexpr std::array usual{"",     "true",       "false",     "development",
                             "test", "production", "localhost", "127.0.0.1"};
  return has(usual, value) || ((name == "PORT" || name.ends_with("_PORT")) && value.size() <= 5 &&
                               value.find_first_not_of("0123456789") == nowhere);
}

/// So that a masked URL is a URL still.
std::string_view after_scheme(std::string_view value) {
  const auto end = value.find_first_not_of("abcdefghijklmnopqrstuvwxyz+");
  return end != nowhere && value.substr(end).starts_with("://") ? value.substr(end + 3) : value;
}

/// What is between the quotes that `rest` starts with, which may be several lines.
std::string_view quoted_part(std::string_view rest) {
  std::size_t end = 1;
  while (end < rest.size() && rest[end] != rest.front()) end += rest[end] == '\\' ? 2 : 1;
  return rest.substr(1, end - 1);
}

void mask_variables(Marker& marker, std::string_view rest, std::string_view sample) {
  std::set<std::string_view> known;
  for (const auto line : split(sample, '\n')) known.insert(trim(line));
  if (rest.starts_with("\xEF\xBB\xBF")) rest.remove_prefix(3);
  const char* const end = rest.data() + rest.size();
  const auto from = [&](const char* place) { return std::string_view(std::min(place, end), end); };
  while (!rest.empty()) {
    const auto whole = up_to(rest, "\r\n");
    rest = from(whole.data() + whole.size() + 1);
    auto line = trim(whole);
    if (line.empty() || known.contains(line)) continue;
    if (line.starts_with("export ")) line.remove_prefix(7);
    const auto before = up_to(line, "=:");
    const auto value = trim(line.substr(std::min(line.size(), before.size() + 1)));
    if (before.size() == line.size() || !is_a_variable(trim(before), value)) {
      // A remark may hold an old secret.
      marker.cover(line.substr(line.starts_with('#') ? 1 : 0));
      continue;
    }
    if (is_plain_value(trim(before), trim(value, "\"'")) && value.size() != 1 + trim(value, "\"'").size())
      continue;
    marker.name(trim(before));
    if (!contains("\"'`", value.substr(0, 1))) {
      marker.cover(after_scheme(value));
      continue;
    }
    const auto inner = quoted_part(from(value.data()));
    marker.cover(after_scheme(inner));
    const auto after = up_to(from(inner.data() + inner.size() + 1), "\r\n");
    if (const auto remark = trim(after); !remark.empty())
      marker.cover(remark.substr(remark.starts_with('#') ? 1 : 0));
    rest = from(after.data() + after.size());
  }
}

/// Names that are secrets in these files, though not everywhere.
bool names_a_login(std::string_view word) {
  const std::string name = lower_case(word);
  return has(std::array{"_auth", "auth", "npmauthident", "extraheader", "client-key-data"}, name) ||
         (name.starts_with("bundle_") && contains(name, "__com"));
}

/// A token may stand where the user's name would. A name is short, and has digits at its end alone.
bool is_a_user_name(std::string_view login) {
  constexpr std::size_t longest_name = 15;
  constexpr std::size_t most_digits = 4;
  const auto first_digit = std::min(login.size(), login.find_first_of("0123456789"));
  return login.size() <= longest_name && !contains(login, ":") && login.size() - first_digit <= most_digits &&
         login.find_first_not_of("0123456789", first_digit) == nowhere;
}

/// The part of `rest` that is secret, given the word before it.
std::string_view secret_setting(std::string_view word, std::string_view rest) {
  if (word.starts_with("http") && rest.starts_with("://")) {
    const auto authority = up_to(rest.substr(3), "/ \t\r\n\"'");
    const auto login = authority.substr(0, contains(authority, "@") ? authority.rfind('@') : 0);
    return is_a_user_name(login) ? std::string_view() : login;
  }
  if (constexpr std::string_view attribute = "\" value=\""; names_a_secret(word)) {
    if (rest.starts_with('>')) return trim(up_to(rest.substr(1), "<"));
    if (rest.starts_with(attribute)) return up_to(rest.substr(attribute.size()), "\"");
  }
  const auto [from, to] =
      names_a_login(word) ? detail::value_after(word, rest) : detail::secret_after(word, rest);
  const auto value = rest.substr(from, to - from);
  const bool is_header = lower_case(word) == "extraheader";
  if (value.starts_with("${") || value == "{" || value == "true" || value == "false") return {};
  return is_header && from != to ? up_to(rest.substr(from), "\r\n") : value;
}

void mask_settings(Marker& marker, std::string_view rest) {
  while (!rest.empty()) {
    const auto size = std::ranges::find_if_not(rest, detail::is_name_letter) - rest.begin();
    const auto word = rest.substr(0, std::max<std::size_t>(1, size));
    rest.remove_prefix(word.size());
    if (detail::is_issued_key(word)) marker.cover(word);
    const auto secret = size == 0 ? std::string_view() : secret_setting(word, rest);
    if (secret.empty()) continue;
    marker.cover(secret);
    rest.remove_prefix(secret.data() + secret.size() - rest.data());
  }
}

bool is_public(std::string_view content) {
  return (content.starts_with("-----BEGIN ") && !contains(content, "PRIVATE KEY")) ||
         content.starts_with("ssh-");
}

}  // namespace

Masked mask_secrets(SecretForm form, std::string_view content, std::string_view sample) {
  Marker marker(content);
  // In UTF-16, no name would be found.
  const bool is_opaque = form == SecretForm::settings && content.find('\0') != nowhere;
  if (form == SecretForm::variables) {
    mask_variables(marker, content, sample);
  } else if (form == SecretForm::settings && !is_opaque) {
    mask_settings(marker, content);
  } else if (form == SecretForm::key ? contains(content, "PRIVATE KEY") : !is_public(content)) {
    marker.cover(content);
  }
  return marker.take();
}

}  // namespace tenon::workspace
