// For an auth adapter whose callers send `Authorization: Bearer TOKEN`.
#pragma once

#include "tenon/contracts/server.hpp"

namespace tenon::server {

/// Nothing unless the token starts with `prefix`, so that another adapter may know it. It points into
/// `request`.
inline std::optional<std::string_view> bearer_token(const Request& request, std::string_view prefix) {
  constexpr std::string_view scheme = "bearer ";
  const std::string_view header = request.header("authorization");
  if (lower_case(header.substr(0, scheme.size())) != scheme) return std::nullopt;
  const auto token = trim(header.substr(scheme.size()));
  return token.starts_with(prefix) ? std::optional(token) : std::nullopt;
}

}  // namespace tenon::server
