// SOCKS 5, of RFC 1928: only CONNECT.
#pragma once

#include "protocol/inbox.hpp"
#include "tenon/contracts/network.hpp"

namespace tenon::network::socks {

inline constexpr char version = 5;
inline constexpr std::string_view no_authentication{"\5\0", 2};

enum class Outcome : char { connected = 0, refused = 2, unreachable = 4, unsupported = 7 };

/// Fails unless the client can do without authentication.
Result<> read_greeting(Inbox& inbox);
Result<Destination> read_request(Inbox& inbox);
std::string reply(Outcome outcome);

// For the user's own proxy.
std::string request(const Destination& to);
Result<Outcome> read_reply(Inbox& inbox);

}  // namespace tenon::network::socks
