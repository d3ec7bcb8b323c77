// The `oauth` module: tokens for servers that ask for them as MCP's authorization flow says.
//
// Send `authorization` with each request. On a 401, or a 403 with a WWW-Authenticate header, call
// `challenged` and repeat the request with what it gives, until the request passes or `challenged` fails.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tenon/link.hpp"

namespace tenon::oauth {

struct Server {
  std::string name;
  std::string url;
  std::optional<Json> settings;
  static constexpr auto fields =
      tenon::fields(field("name", &Server::name, "As `mcp login` takes it"), field("url", &Server::url),
                    field("settings", &Server::settings, "The member `oauth` of its entry in mcpServers"));
};

struct Authorization {
  std::optional<std::string> header;
  static constexpr auto fields = tenon::fields(
      field("header", &Authorization::header, "The value of Authorization. Absent where there is no token"));
};

/// It contacts nobody, unless the token has expired and can be refreshed.
inline constexpr Service<Server, Authorization> authorization{"oauth.authorization",
                                                              "The Authorization header for a server"};

struct Challenge {
  Server server;
  int status = 401;
  std::string www_authenticate;
  std::optional<std::string> sent;
  std::uint32_t attempt = 1;
  static constexpr auto fields = tenon::fields(
      field("server", &Challenge::server), field("status", &Challenge::status).defaulted(),
      field("wwwAuthenticate", &Challenge::www_authenticate, "The response's header").defaulted(),
      field("sent", &Challenge::sent, "The Authorization header that was refused"),
      field("attempt", &Challenge::attempt, "How often this request has been refused")
          .at_least(1)
          .defaulted());
};

/// Its result always has a header. Where a person must log in first, it fails with `unauthorized` and a hint
/// that says how. It gives up after a few attempts.
inline constexpr Service<Challenge, Authorization> challenged{"oauth.challenged",
                                                              "Gets a better token after a refusal"};

}  // namespace tenon::oauth
