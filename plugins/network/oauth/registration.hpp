// How an authorization server comes to know Tenon.
#pragma once

#include "account.hpp"
#include "discovery.hpp"

namespace tenon::oauth {

/// In MCP's order: the client in the settings, a metadata document, and dynamic registration (RFC 7591).
/// `known` is the account's. `port` is that of the redirect URI.
Result<Client> client_for(const Link& link, const Target& target, const Issuer& issuer,
                          const std::optional<Client>& known, std::uint16_t port);

}  // namespace tenon::oauth
