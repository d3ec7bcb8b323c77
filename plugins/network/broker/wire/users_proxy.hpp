// The proxy that the user's environment names, as curl reads it.
#pragma once

#include "wire/dialing.hpp"

namespace tenon::network {

class UsersProxy {
 public:
  /// Nothing where that host is reached directly. `for_http` is for a plain request, and not a tunnel.
  static Result<std::optional<UsersProxy>> on_the_way_to(const Destination& to, bool for_http);

  /// Whether it takes plain requests as they are, with the whole URL. Many proxies open no tunnel to port 80.
  bool takes_requests() const { return !socks_; }
  /// For the header Proxy-Authorization, or "".
  std::string authorization() const;

  Result<std::unique_ptr<Stream>> connect(const Wakeup& gone) const;
  Result<> open_tunnel(Stream& stream, const Destination& to) const;

 private:
  Result<> greet_with_socks(Stream& stream) const;

  Destination own_;
  bool socks_ = false;
  std::string user_;
  std::string password_;
};

}  // namespace tenon::network
