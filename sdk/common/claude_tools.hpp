// What other agents call Tenon's tools, in their rules, hooks and agents.
#pragma once

#include <array>

#include "tenon/support/text.hpp"

namespace tenon::claude {

/// Each of Tenon's, and then its names elsewhere: Claude Code's first, then Gemini's, Codex's and pi's.
inline constexpr std::array tool_names{"shell Bash run_shell_command bash",
                                       "read_file Read read",
                                       "write_file Write write",
                                       "edit_file Edit MultiEdit replace edit",
                                       "apply_patch Edit Write MultiEdit",
                                       "move_file Edit Write MultiEdit",
                                       "delete_file Edit Write MultiEdit",
                                       "glob Glob",
                                       "grep Grep search_file_content",
                                       "list_dir LS list_directory ls",
                                       "fetch_url WebFetch web_fetch",
                                       "todo TodoWrite",
                                       "skill Skill",
                                       "ask_user AskUserQuestion"};

inline std::vector<std::string_view> tools_named(std::string_view foreign) {
  std::vector<std::string_view> own;
  for (const char* line : tool_names) {
    if (const auto names = split(line, ' '); has(names, foreign)) own.push_back(names.front());
  }
  return own;
}

/// Its own is the last.
inline std::vector<std::string_view> names_of_tool(std::string_view own) {
  for (const char* line : tool_names) {
    auto names = split(line, ' ');
    if (names.front() != own) continue;
    std::ranges::rotate(names, names.begin() + 1);
    return names;
  }
  return {own};
}

}  // namespace tenon::claude
