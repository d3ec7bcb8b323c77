// Serves one connection from inside, to its end.
#pragma once

#include "client.hpp"

namespace tenon::network {

/// `port` is where it arrived: the proxy's, or one of this machine's that is listed.
void serve_connection(Client& client, Descriptor socket, std::uint16_t port);

}  // namespace tenon::network
