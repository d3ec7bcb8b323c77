// The Bearer challenge in a WWW-Authenticate header (RFC 9110, section 11.6.1), and scopes. It does no I/O.
#pragma once

#include <map>
#include <set>

#include "tenon/support/text.hpp"

namespace tenon::oauth {

/// With names in lower case. Those of other schemes are left out.
inline std::map<std::string, std::string> bearer_parameters(std::string_view header) {
  const auto skip = [&](std::string_view letters) {
    header.remove_prefix(std::min(header.find_first_not_of(letters), header.size()));
  };
  const auto take_until = [&](std::string_view letters) {
    const auto taken = header.substr(0, header.find_first_of(letters));
    header.remove_prefix(taken.size());
    return taken;
  };
  const auto take_quoted = [&] {
    std::string text;
    std::size_t at = 1;
    for (; at < header.size() && header[at] != '"'; ++at)
      text += header[header[at] == '\\' && at + 1 < header.size() ? ++at : at];
    header.remove_prefix(std::min(at + 1, header.size()));
    return text;
  };

  std::map<std::string, std::string> parameters;
  bool in_bearer = false;
  for (skip(" \t,"); !header.empty(); skip(" \t,")) {
    auto word = lower_case(take_until(" \t,="));
    skip(" \t");
    if (!header.starts_with('=')) {
      in_bearer = word == "bearer";
      continue;
    }
    skip(" \t=");
    auto value = header.starts_with('"') ? take_quoted() : std::string(take_until(" \t,"));
    if (in_bearer) parameters.emplace(std::move(word), std::move(value));
  }
  return parameters;
}

using Scopes = std::set<std::string, std::less<>>;

inline Scopes scopes_in(std::string_view text) {
  Scopes scopes;
  for (const auto scope : split(text, ' ')) {
    if (!scope.empty()) scopes.emplace(scope);
  }
  return scopes;
}

}  // namespace tenon::oauth
