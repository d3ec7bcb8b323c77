// Hooks as Claude Code, Codex and Gemini have them: a shell command that gets JSON on stdin. The module
// `tenon-command-hooks` runs each one confined. docs/plugins.md says what it sees and may answer.
#pragma once

#include "tenon/codec.hpp"

namespace tenon::hooks {

/// Plain data: a CommandHook.
inline constexpr std::string_view command_hook_kind = "commandHook";

enum class Event : std::uint8_t { session_start, prompt_submit, before_tool, after_tool, stop };
constexpr auto names_of(Event /*any*/) {
  return std::array{"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"};
}

struct CommandHook {
  Event event = Event::before_tool;
  std::string matcher;
  std::string command;
  double timeout_seconds = 60;
  static constexpr auto fields = tenon::fields(
      field("event", &CommandHook::event),
      field("matcher", &CommandHook::matcher, "A regular expression for a tool's name. Empty for all")
          .defaulted(),
      field("command", &CommandHook::command, "For bash"),
      field("timeoutSeconds", &CommandHook::timeout_seconds).defaulted());
};

}  // namespace tenon::hooks
