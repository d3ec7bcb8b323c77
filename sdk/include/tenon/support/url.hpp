// The parts of an http or https URL, and percent-encoding. It does no I/O.
#pragma once

#include <charconv>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "tenon/support/hex.hpp"
#include "tenon/support/number.hpp"
#include "tenon/support/text.hpp"

namespace tenon::url {

using Query = std::map<std::string, std::string>;

/// Leaves only RFC 3986's unreserved characters as they are.
inline std::string encode(std::string_view text) {
  std::string encoded;
  for (const char letter : text) {
    const bool plain = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                       (letter >= '0' && letter <= '9') || contains("-._~", {&letter, 1});
    if (plain) {
      encoded += letter;
    } else {
      encoded += hex_escape('%', letter);
    }
  }
  return encoded;
}

/// Nothing for a % without two hexadecimal digits.
inline std::optional<std::string> decode(std::string_view text, bool plus_is_space = false) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      decoded += plus_is_space && text[i] == '+' ? ' ' : text[i];
      continue;
    }
    const auto digits = text.substr(i + 1, 2);
    unsigned char byte = 0;
    if (digits.size() != 2 || std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.end())
      return std::nullopt;
    decoded += static_cast<char>(byte);
    i += 2;
  }
  return decoded;
}

/// A % without two hexadecimal digits stays as it is.
inline std::string decode_leniently(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    const bool room = text.starts_with('%') && text.size() >= 3;
    const auto byte = room ? parse_number<unsigned char>(text.substr(1, 2), 16) : std::nullopt;
    decoded += byte ? static_cast<char>(*byte) : text.front();
    text.remove_prefix(byte ? 3 : 1);
  }
  return decoded;
}

/// For a query, or the body of a form.
inline std::string query_text(const Query& query) {
  std::string text;
  for (const auto& [name, value] : query)
    text += concat(text.empty() ? "" : "&", encode(name), '=', encode(value));
  return text;
}

/// Nothing for a wrong escape, or for a name that appears twice: two readers could each take another value.
inline std::optional<Query> parse_query(std::string_view text) {
  Query query;
  for (const auto pair : split(text, '&')) {
    if (pair.empty()) continue;
    const auto equals = std::min(pair.find('='), pair.size());
    auto name = decode(pair.substr(0, equals), true);
    auto value = decode(pair.substr(std::min(equals + 1, pair.size())), true);
    if (!name || !value || !query.emplace(std::move(*name), std::move(*value)).second) return std::nullopt;
  }
  return query;
}

struct Authority {
  std::string host;  ///< In lower case. An IPv6 address has its brackets.
  std::optional<std::uint16_t> port;

  /// By its spelling alone.
  bool is_loopback() const {
    return host == "localhost" || host == "[::1]" ||
           (host.starts_with("127.") && split(host, '.').size() == 4 &&
            host.find_first_not_of("0123456789.") == std::string::npos);
  }
};

/// HOST or HOST:PORT. It takes no user, and no escape.
inline std::optional<Authority> parse_authority(std::string_view text) {
  const bool bracketed = text.starts_with('[');
  const auto end = bracketed ? text.find(']') + 1 : std::min(text.find(':'), text.size());
  Authority authority{lower_case(text.substr(0, end))};
  const auto name =
      std::string_view(authority.host).substr(bracketed && end > 0 ? 1 : 0, bracketed ? end - 2 : end);
  const char* letters = bracketed ? "0123456789abcdef:." : "0123456789abcdefghijklmnopqrstuvwxyz-._";
  if (name.empty() || name.find_first_not_of(letters) != std::string_view::npos) return std::nullopt;
  if (end == text.size()) return authority;
  const auto [rest, fault] = std::from_chars(text.begin() + end + 1, text.end(), authority.port.emplace());
  if (text[end] != ':' || fault != std::errc() || rest != text.end()) return std::nullopt;
  return authority;
}

struct Url : Authority {
  bool secure = false;
  std::string path;   ///< As written. It may be empty.
  std::string query;  ///< Without its question mark.

  /// The one that it names, or else its scheme's.
  std::uint16_t effective_port() const { return port.value_or(secure ? 443 : 80); }
  /// In the one spelling that all equal origins have.
  std::string origin() const {
    const bool usual = !port || *port == (secure ? 443 : 80);
    return concat(secure ? "https://" : "http://", host, usual ? "" : concat(':', *port));
  }
  /// Whether a secret that is sent there stays out of others' sight.
  bool is_private() const { return secure || is_loopback(); }
};

/// It drops a fragment, and refuses spaces, control characters and backslashes.
inline std::optional<Url> parse(std::string_view text) {
  const auto odd = [](unsigned char letter) { return letter <= ' ' || letter == 0x7F || letter == '\\'; };
  const auto scheme = lower_case(text.substr(0, text.find("://")));
  if (std::ranges::any_of(text, odd) || scheme.size() == text.size() ||
      (scheme != "http" && scheme != "https"))
    return std::nullopt;
  text = text.substr(0, text.find('#')).substr(scheme.size() + 3);
  const auto path = std::min(text.find_first_of("/?"), text.size());
  const auto query = std::min(text.find('?'), text.size());
  auto authority = parse_authority(text.substr(0, path));
  if (!authority) return std::nullopt;
  return Url{std::move(*authority), scheme == "https", std::string(text.substr(path, query - path)),
             std::string(text.substr(std::min(query + 1, text.size())))};
}

}  // namespace tenon::url
