// `tenon mcp config`: what to paste into a client's settings.
#include "contributions.hpp"
#include "offer.hpp"
#include "protocol/rights.hpp"
#include "tenon/contracts/workspace.hpp"
#include "tenon/support/process.hpp"

namespace tenon::mcp {
namespace {

enum class Client : std::uint8_t {
  claude_code,
  claude_desktop,
  codex,
  cursor,
  gemini,
  opencode,
  vscode,
  windsurf,
  zed
};
constexpr auto names_of(Client /*any*/) {
  return std::array{"claude-code", "claude-desktop", "codex",    "cursor", "gemini",
                    "opencode",    "vscode",         "windsurf", "zed"};
}

struct Dialect {
  const char* file;
  const char* key = "mcpServers";
  bool in_project = true;
};

/// In the order of Client.
constexpr std::array dialects{Dialect{".mcp.json"},
                              Dialect{.file = "claude_desktop_config.json", .in_project = false},
                              Dialect{".codex/config.toml", "mcp_servers"},
                              Dialect{".cursor/mcp.json"},
                              Dialect{".gemini/settings.json"},
                              Dialect{"opencode.json", "mcp"},
                              Dialect{".vscode/mcp.json", "servers"},
                              Dialect{.file = "~/.codeium/windsurf/mcp_config.json", .in_project = false},
                              Dialect{".zed/settings.json", "context_servers"}};

struct ConfigInput {
  Client client{};
  std::vector<std::string> modules;
  std::optional<std::string> profile;
  Approvals approvals = Approvals::client;
  bool all = false;
  static constexpr auto fields = tenon::fields(
      field("client", &ConfigInput::client, "Whose settings").positional(),
      field("modules", &ConfigInput::modules, "For `mcp serve`").defaulted(),
      field("profile", &ConfigInput::profile, "For `mcp serve`"),
      field("approvals", &ConfigInput::approvals, "With `ask`, Tenon asks again after the client has")
          .defaulted(),
      field("all", &ConfigInput::all,
            "Serves Tenon's tools for files, git and the shell too, and not only your own"));
};

struct Snippet {
  std::string file;
  std::string text;
  static constexpr auto fields =
      tenon::fields(field("file", &Snippet::file, "Where it goes"), field("text", &Snippet::text));
};

/// A client hides why its server did not start, so a wrong name must show now.
Result<Json> modules_seen_by(const std::string& program, std::vector<std::string> words) {
  words.insert(words.begin(), program);
  words.insert(words.end(), {"--json", "module", "list"});
  TENON_TRY(finished, run_process({.arguments = std::move(words), .environment = current_environment()}));
  TENON_TRY(listed, parse_json(finished.out, "the list of modules"));
  if (finished.status != 0) return fail(error_from_json(member(listed, "error")));
  return std::move(listed);
}

Result<Snippet> write_snippet(const ConfigInput& input, Call& call) {
  // Clients start a server in a folder of their choice, and often without the user's PATH.
  const Json command = (call.instance().host_folder("prefix") / "bin/tenon").native();
  std::vector<std::string> words{"-C", call.instance().root()};
  if (input.profile) words.insert(words.begin(), {"--profile", *input.profile});
  if (input.profile || !input.modules.empty()) {
    TENON_TRY(installed, modules_seen_by(command, words));
    if (!input.modules.empty()) TENON_CHECK(offer_of(input.modules, installed));
  }
  words.insert(words.end(), {"mcp", "serve"});
  if (input.approvals == Approvals::client) words.insert(words.end(), {"--approvals", "client"});
  if (!input.all && input.modules.empty() && !input.profile) words.emplace_back("--own");
  if (call.info().caller.assume_yes) words.emplace_back("--yes");
  if (!input.modules.empty()) words.insert(words.end(), {"--modules", join(input.modules, ",")});

  const auto& [file, key, in_project] = dialects.at(static_cast<std::size_t>(input.client));
  if (call.wants_text()) call.print_error(concat("Add this to ", file, ":\n"));
  if (input.client == Client::codex)
    return Snippet{file,
                   concat('[', key, ".tenon]\ncommand = ", dump(command), "\nargs = ", dump(words), '\n')};
  Json entry{{"command", command}, {"args", words}};
  if (input.client == Client::vscode) entry["type"] = "stdio";
  if (input.client == Client::opencode) {
    words.insert(words.begin(), command.get<std::string>());
    entry = {{"type", "local"}, {"command", words}};
  }
  return Snippet{file, dump({{key, {{"tenon", std::move(entry)}}}}, 2) + '\n'};
}

}  // namespace

void add_config_verb(Module& module) {
  for (const Dialect& dialect : dialects) {
    if (!dialect.in_project) continue;
    const workspace::PathRule rule{
        .path = concat("./", dialect.file),
        .hint = "An editor runs what this names, outside the sandbox. Ask the user to change it."};
    module.data(std::string(workspace::path_rule_kind), dialect.file, encode(rule));
  }
  module.verb("mcp config", "Print the settings that add Tenon to an MCP client", write_snippet)
      .set("priority", 60)
      .read_only()
      .render([](const Snippet& snippet) { return snippet.text; });
}

}  // namespace tenon::mcp
