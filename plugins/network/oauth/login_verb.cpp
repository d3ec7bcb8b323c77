#include "common/mcp_settings.hpp"
#include "contributions.hpp"
#include "tenon/contracts/oauth.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::oauth {
namespace {

struct LoginInput {
  std::string name;
  static constexpr auto fields =
      tenon::fields(field("name", &LoginInput::name, "As in `mcp list`").positional());
};

Result<Session> log_in_to(const LoginInput& input, Call& call) {
  TENON_TRY(entries, call.instance().settings<mcp::ServerEntries>("mcpServers"));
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
  TENON_TRY(address, mcp::with_variables(found->second.url));
  Request request{.kind = "service",
                  .name = std::string(login.name),
                  .input = encode(Server{input.name, address, found->second.oauth})};
  request.on_event = [&](const Json& event, std::string_view /*bytes*/) { call.emit(event); };
  TENON_TRY(reply, call.call(std::move(request)));
  return decode<Session>(std::move(reply.json));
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
