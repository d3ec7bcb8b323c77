// What the plugin formats call a plugin's folders, in texts and in the environment.
#pragma once

#include "common/replacing.hpp"

namespace tenon {

inline constexpr std::array plugin_root_names{"PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT", "CODEX_PLUGIN_ROOT",
                                              "extensionPath", "__dirname"};
inline constexpr std::array plugin_data_names{"PLUGIN_DATA", "CLAUDE_PLUGIN_DATA"};
inline constexpr std::array project_root_names{"CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "workspaceFolder",
                                               "workspaceRoot", "workspacePath"};

inline std::string with_plugin_root(std::string_view text, std::string_view root) {
  std::string filled(text);
  for (const char* name : plugin_root_names) filled = replace_all(filled, concat("${", name, '}'), root);
  return replace_all(filled, "$CLAUDE_PLUGIN_ROOT", root);
}

}  // namespace tenon
