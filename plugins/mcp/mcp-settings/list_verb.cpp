// `tenon mcp list`.
#include "tenon/contracts/host.hpp"
#include "tenon/contracts/mcp_servers.hpp"
#include "tenon/support/encoding.hpp"
#include "verbs.hpp"

namespace tenon::mcp {
namespace {

Result<std::vector<Mount>> list_servers(const MountQuery& query, Call& call) {
  TENON_TRY(clients, call.use(host::contributions, {std::string(mounts_kind)}));
  if (clients.empty() && call.instance().setting("mcpServers").empty()) return {};
  return call.call<std::vector<Mount>>(mounts_kind, "mounts", query);
}

std::string mounts_text(const std::vector<Mount>& mounts) {
  if (mounts.empty()) return "No MCP server is set. `tenon mcp add` adds one.\n";
  std::string text;
  for (const Mount& it : mounts) {
    text += concat(it.name, ": ", it.state, " (", it.target, ")\n");
    if (it.state == "ready") text += concat("  ", it.tools.empty() ? "no tools" : join(it.tools, ", "), '\n');
    for (const auto& line : {it.confinement, it.reason, it.hint})
      text += line.value_or("").empty() ? "" : concat("  ", *line, '\n');
  }
  return printable(text);
}

}  // namespace

void add_list_verb(Module& module) {
  module.verb("mcp list", "List the MCP servers and their tools", list_servers)
      .read_only()
      .render(mounts_text);
}

}  // namespace tenon::mcp
