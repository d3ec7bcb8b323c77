// `tenon mcp call`: a person tries a server, with no schema of ours in the way.
#include "contributions.hpp"
#include "servers.hpp"

namespace tenon::mcp {
namespace {

struct CallInput {
  std::string server;
  std::string tool;
  std::string arguments = "{}";
  static constexpr auto fields =
      tenon::fields(field("server", &CallInput::server, "As in mcpServers").positional(),
                    field("tool", &CallInput::tool, "As the server names it").positional(),
                    field("arguments", &CallInput::arguments, "A JSON object").positional().defaulted());
};

Result<Json> call_directly(const CallInput& input, Call& call) {
  TENON_TRY(server, call.state<Servers>().named(input.server));
  if (server->decide(input.tool) == Decision::deny) {
    return fail(Code::forbidden, concat(input.server, '/', input.tool, " is denied"),
                "Change permissions.mcp.deny to use it.");
  }
  TENON_TRY(arguments, parse_json(input.arguments, "arguments"));
  if (!arguments.is_object())
    return fail(Code::validation, "the arguments must be an object", "Put them between { and }.");
  TENON_TRY(result, server->call_tool(call, input.tool, arguments));
  call.set_status(is_true(result, "isError") ? 1 : 0);
  return std::move(result);
}

}  // namespace

void add_call_verb(Module& module) {
  module.verb("mcp call", "Send an MCP server one call as it is, and show its whole result", call_directly)
      .needs_approval()
      .untrusted()
      .render([](const Json& result) { return printable(dump(result, 2)) + '\n'; });
}

}  // namespace tenon::mcp
