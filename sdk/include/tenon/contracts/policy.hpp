// The `policy` module: whether a shell command may run.
#pragma once

#include <string>
#include <vector>

#include "tenon/contracts/hook.hpp"
#include "tenon/link.hpp"

namespace tenon::policy {

/// The decision on one command, or on a variable or redirection, within a command line.
struct Part {
  std::string command;
  Decision decision = Decision::ask;
  std::string rule;
  std::string origin;
  std::string reason;

  static constexpr auto fields = tenon::fields(
      field("command", &Part::command), field("decision", &Part::decision, "allow, ask or deny"),
      field("rule", &Part::rule, "The rule that decides"),
      field("origin", &Part::origin, "FILE:LINE, default, project or built in"),
      field("reason", &Part::reason));
};

/// The strictest part.
struct Ruling : Part {
  std::vector<Part> parts;

  static constexpr auto fields =
      std::tuple_cat(Part::fields, tenon::fields(field("parts", &Ruling::parts, "The first hundred")));

  /// The error for one that denies.
  Error refusal() const {
    return {Code::forbidden, reason, "Reach the goal another way, or ask the user to change that rule."};
  }
};

struct CommandLine {
  std::string command;
  bool validation = false;

  static constexpr auto fields = tenon::fields(
      field("command", &CommandLine::command),
      field("validation", &CommandLine::validation,
            "It is one of the project's validation commands, which the defaults allow as a whole"));
};

/// For a module that runs a command line for its caller. It runs nothing, and asks nobody.
inline constexpr Service<CommandLine, Ruling> judge_command{"policy.command", "What the shell rules say"};

struct Course {
  bool by_effect = false;
  std::vector<std::string> kinds;

  static constexpr auto fields = tenon::fields(
      field("byEffect", &Course::by_effect,
            "No rule of the user's decides, so the caller must ask before the first change"),
      field("kinds", &Course::kinds, "Of its commands, such as `npm install`: what \"always\" would cover"));
};

/// For the `shell` tool and `tenon sh`, once their guard has let a command through.
inline constexpr Service<CommandLine, Course> course{"policy.course",
                                                     "Whether a command is judged by its effects"};

struct Url {
  std::string url;
  static constexpr auto fields = tenon::fields(field("url", &Url::url));
};

/// `Result<Part>(const Url&, Call&)`, of a module that fetches URLs, tells `policy explain` what it would
/// decide.
inline constexpr std::string_view url_rule_kind = "urlRule";
/// In such a contribution's descriptor: it speaks of the sandbox's commands, and not of a fetch.
inline constexpr const char* for_commands_mark = "forCommands";

}  // namespace tenon::policy
