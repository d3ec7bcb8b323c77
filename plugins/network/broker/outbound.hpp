// The one place where the broker connects to anything for a client.
#pragma once

#include "client.hpp"

namespace tenon::network {

struct Outbound {
  Destination to;
  std::unique_ptr<Stream> stream;
  /// Set where the stream leads to the user's proxy, which takes whole URLs: its Proxy-Authorization, or "".
  std::optional<std::string> proxy_authorization;
  /// What such a URL must name in place of the host, so that the proxy does not look it up again.
  std::string pinned_host;
};

/// Applies the rules, asks where they say so, looks the name up once, connects, and reports all that.
/// `for_http` says that only plain HTTP requests will be sent.
Result<Outbound> reach(Client& client, const Destination& to, bool for_http);

}  // namespace tenon::network
