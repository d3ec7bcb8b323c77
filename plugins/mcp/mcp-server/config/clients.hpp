// The MCP clients that `mcp config` knows: where each keeps its servers, and how it spells one.
#pragma once

#include <array>
#include <cstdint>

namespace tenon::mcp {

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
  /// In the project, unless it starts with ~.
  const char* file;
  const char* key;
  /// What the user must do before the client starts the server.
  const char* next;
};

/// In the order of Client.
inline constexpr std::array dialects{
    Dialect{
        ".mcp.json", "mcpServers",
        "Claude Code asks at its next start whether to trust this folder, and whether to use the server."},
    Dialect{"~/.config/Claude/claude_desktop_config.json", "mcpServers",
            "Restart Claude Desktop. It asks before it first calls each tool."},
    Dialect{".codex/config.toml", "mcp_servers",
            "Codex reads this file only in a project that you trust. It asks at its first start here."},
    Dialect{".cursor/mcp.json", "mcpServers",
            "Cursor asks you to enable the server, in its settings for MCP."},
    Dialect{".gemini/settings.json", "mcpServers",
            "Gemini CLI reads this file only in a folder that you trust. It asks at its first start here."},
    Dialect{"opencode.json", "mcp",
            "OpenCode starts the server unasked, and calls its tools unasked unless its `permission` says "
            "otherwise."},
    Dialect{".vscode/mcp.json", "servers",
            "VS Code asks whether to trust the server when it first starts it."},
    Dialect{"~/.config/devin/mcp_config.json", "mcpServers",
            "Restart Windsurf, which is now named Devin Desktop. It asks before it calls a tool."},
    Dialect{".zed/settings.json", "context_servers",
            "Zed starts the server only in a project that you trust. It asks when you open this one."}};

/// Further files of a project from which these clients start servers.
inline constexpr std::array other_client_files{"opencode.jsonc", ".devin/mcp_config.json"};

}  // namespace tenon::mcp
