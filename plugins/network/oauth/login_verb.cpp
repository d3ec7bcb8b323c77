#include "bearer.hpp"
#include "common/mcp_settings.hpp"
#include "contributions.hpp"
#include "discovery.hpp"
#include "grants.hpp"
#include "login.hpp"
#include "tenon/contracts/oauth.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::oauth {
namespace {

struct LoginInput {
  std::string name;
  static constexpr auto fields =
      tenon::fields(field("name", &LoginInput::name, "As in `mcp list`").positional());
};

struct Session {
  std::string issuer;
  std::string scope;
  static constexpr auto fields = tenon::fields(field("issuer", &Session::issuer, "Who gave the token"),
                                               field("scope", &Session::scope, "What it allows"));
};

Result<Session> log_in_now(const Server& server, Call& call) {
  TENON_TRY(target, target_of(server));
  AccountFile file(call, target);
  TENON_CHECK(file.lock());
  TENON_TRY(account, file.read());
  // Only a refusal may tell where the metadata is, and which scopes are needed.
  auto probe = json_request("POST", server.url, "application/json");
  probe.headers["Accept"] = "application/json, text/event-stream";
  TENON_TRY(response, http::fetch(call, probe, R"({"jsonrpc":"2.0","id":0,"method":"ping"})"));
  if (response.status == 401) note_challenge(account, bearer_parameters(response.header("www-authenticate")));
  // A registration that the server has forgotten must not block a login that is asked for by hand.
  if (account.client) account.client->registered_port.reset();
  TENON_CHECK(log_in(call, target, file, account));
  return Session{account.client->issuer, account.tokens->scope.value_or(account.requested)};
}

Result<Session> log_in_to(const LoginInput& input, Call& call) {
  TENON_TRY(entries, mcp::known_servers(call.instance()));
  const auto found = entries.find(input.name);
  if (found == entries.end()) {
    std::vector<std::string_view> names;
    names.reserve(entries.size());
    for (const auto& [name, entry] : entries) names.push_back(name);
    return fail(Code::not_found, concat("no MCP server is named '", input.name, "'"),
                did_you_mean(input.name, names, "Add it with `tenon mcp add NAME URL`."));
  }
  if (found->second.url.empty())
    return fail(Code::validation, concat("server '", input.name, "' is a local program"),
                "Give it its key under `env`.");
  TENON_TRY(address, mcp::with_variables(found->second.url, [&](const std::string& name) {
              return found->second.foreign ? std::nullopt : mcp::from_environment(name);
            }));
  TENON_TRY(session, log_in_now({input.name, address, found->second.oauth}, call));
  // That it wanted a login is remembered of a module's server.
  if (found->second.foreign)
    std::ignore = call.call<Json>("verb", "mcp list", mcp::MountQuery{true, input.name});
  return std::move(session);
}

}  // namespace

void add_login_verb(Module& module) {
  module.verb("mcp login", "Log in to an MCP server, in the browser", log_in_to)
      .render([](const Session& session) {
        return printable(concat("Logged in at ", session.issuer, session.scope.empty() ? "" : ", for ",
                                session.scope, ".\n"));
      });
}

}  // namespace tenon::oauth
