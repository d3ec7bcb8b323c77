// `tenon mcp config`: what to paste into a client's settings.
#include "contributions.hpp"
#include "tenon/contracts/workspace.hpp"

namespace tenon::mcp {
namespace {

enum class Client : std::uint8_t {
  claude_code,
  claude_desktop,
  codex,
  cursor,
  gemini,
  vscode,
  windsurf,
  zed
};
constexpr auto names_of(Client /*any*/) {
  return std::array{"claude-code", "claude-desktop", "codex",    "cursor",
                    "gemini",      "vscode",         "windsurf", "zed"};
}

struct Dialect {
  const char* file;
  const char* key = "mcpServers";
};

/// In the order of Client.
constexpr std::array dialects{Dialect{".mcp.json"},
                              Dialect{"claude_desktop_config.json"},
                              Dialect{"~/.codex/config.toml", "mcp_servers"},
                              Dialect{".cursor/mcp.json"},
                              Dialect{".gemini/settings.json"},
                              Dialect{".vscode/mcp.json", "servers"},
                              Dialect{"~/.codeium/windsurf/mcp_config.json"},
                              Dialect{".zed/settings.json", "context_servers"}};

struct ConfigInput {
  Client client{};
  std::vector<std::string> modules;
  std::optional<std::string> profile;
  static constexpr auto fields =
      tenon::fields(field("client", &ConfigInput::client, "Whose settings").positional(),
                    field("modules", &ConfigInput::modules, "For `mcp serve`").defaulted(),
                    field("profile", &ConfigInput::profile, "For `mcp serve`"));
};

struct Snippet {
  std::string file;
  std::string text;
  static constexpr auto fields =
      tenon::fields(field("file", &Snippet::file, "Where it goes"), field("text", &Snippet::text));
};

Result<Snippet> write_snippet(const ConfigInput& input, Call& call) {
  // Clients start a server in a folder of their choice, and often without the user's PATH.
  const Json command = (call.instance().host_folder("prefix") / "bin/tenon").native();
  std::vector<std::string> words{"-C", call.instance().root(), "mcp", "serve"};
  if (input.profile) words.insert(words.begin(), {"--profile", *input.profile});
  if (!input.modules.empty()) words.insert(words.end(), {"--modules", join(input.modules, ",")});

  const auto& [file, key] = dialects.at(static_cast<std::size_t>(input.client));
  if (call.wants_text()) call.print_error(concat("Add this to ", file, ":\n"));
  if (input.client == Client::codex)
    return Snippet{file,
                   concat('[', key, ".tenon]\ncommand = ", dump(command), "\nargs = ", dump(words), '\n')};
  Json entry{{"command", command}, {"args", words}};
  if (input.client == Client::vscode) entry["type"] = "stdio";
  return Snippet{file, dump({{key, {{"tenon", std::move(entry)}}}}, 2) + '\n'};
}

}  // namespace

void add_config_verb(Module& module) {
  for (const Dialect& dialect : dialects) {
    if (dialect.file[0] != '.') continue;  // It is not in the project.
    const workspace::PathRule rule{
        .path = concat("./", dialect.file),
        .hint = "An editor runs what this names, outside the sandbox. Ask the user to change it."};
    module.data(std::string(workspace::path_rule_kind), dialect.file, encode(rule));
  }
  module.verb("mcp config", "Print the settings that add Tenon to an MCP client", write_snippet)
      .read_only()
      .render([](const Snippet& snippet) { return snippet.text; });
}

}  // namespace tenon::mcp
