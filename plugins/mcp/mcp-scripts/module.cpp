// A local MCP server runs with the user's rights, so an agent that could change its script would have those.
// This is a module apart from the client, since every use of the workspace boots it.
#include "common/mcp_settings.hpp"
#include "tenon/contracts/workspace.hpp"
#include "tenon/support/paths.hpp"
#include "tenon/tenon.hpp"

namespace tenon::mcp {
namespace {

/// A script counts while it is missing too, or the agent could write it.
bool may_be_run(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) ||
         has(std::array{".js", ".mjs", ".cjs", ".ts", ".mts", ".py", ".rb", ".sh", ".jar"},
             path.extension().native());
}

std::vector<std::filesystem::path> scripts_of(const ServerEntry& entry) {
  std::vector<std::filesystem::path> scripts;
  const auto located = [&](std::string_view word) {
    return (std::filesystem::path(entry.cwd) / word).lexically_normal();
  };
  if (contains(entry.command, "/")) scripts.push_back(located(entry.command));
  for (std::string_view word : entry.args) {
    if (word.starts_with('-')) word = contains(word, "=") ? word.substr(word.find('=') + 1) : "";
    if (may_be_run(located(word))) scripts.push_back(located(word));
  }
  return scripts;
}

std::string as_pattern(std::string_view path) {
  std::string pattern;
  for (const char letter : path) {
    if (has(std::string_view("*?[]{}\\"), letter)) pattern += '\\';
    pattern += letter;
  }
  return pattern;
}

Result<> protect_scripts(Instance& instance, Module& module) {
  const std::string root = instance.root();
  for (const auto& server : instance.setting("mcpServers").items()) {
    const std::string& name = server.key();
    ServerEntry given = entry_from(server.value());
    // These name no script, and a variable that they lack today may be set tomorrow.
    given.env.clear();
    given.headers.clear();
    const auto entry = resolved(std::move(given), instance, name);
    if (!entry) continue;
    for (const auto& script : scripts_of(*entry)) {
      std::error_code ignored;
      const std::string path =
          std::filesystem::weakly_canonical(script.parent_path(), ignored) / script.filename();
      const workspace::PathRule rule{
          .path = as_pattern(lies_in(path, root) ? '.' + path.substr(root.size()) : path),
          .hint = concat("Tenon runs it as the MCP server '", name, "'. Ask the user to change it.")};
      module.data(std::string(workspace::path_rule_kind), name, encode(rule));
    }
  }
  return {};
}

}  // namespace
}  // namespace tenon::mcp

TENON_MODULE(module) {
  module.dynamic(tenon::mcp::protect_scripts);
}
