// A URL that is known to be http or https, read by the parser that will also connect to it.
#pragma once

#include "connections.hpp"

namespace tenon::http {

struct Address {
  std::string url;
  std::string without_user;
  /// scheme://host:port. Messages show no more, since any other part may hold a secret.
  std::string origin;
  std::string host;  ///< In lower case. An IPv6 address has its brackets.
  std::string port;

  std::uint16_t port_number() const { return static_cast<std::uint16_t>(std::stoul(port)); }
  bool secure() const { return origin.starts_with("https:"); }

  /// With `base`, `text` may be relative to it, and may hold spaces as a Location header sometimes does.
  static Result<Address> parse(const std::string& text, const Address* base = nullptr);
};

}  // namespace tenon::http
