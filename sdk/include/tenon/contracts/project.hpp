// The `project` module: what the workspace is and how to validate it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tenon/link.hpp"

namespace tenon::project {

/// How one validation command runs. It says nothing of what is installed, so it is the same on any machine.
struct CommandPlan {
  std::string command;
  std::string folder;
  std::vector<std::string> programs;
  std::vector<std::string> alternatives;

  static constexpr auto fields = tenon::fields(
      field("command", &CommandPlan::command),
      field("folder", &CommandPlan::folder, "The folder that it changes to; empty for the root"),
      field("programs", &CommandPlan::programs, "What it and its scripts start in that folder"),
      field("alternatives", &CommandPlan::alternatives,
            "Commands that check the same where one of its programs is not installed, best first"));
};

struct Package {
  std::string name;
  std::string folder;

  static constexpr auto fields =
      tenon::fields(field("name", &Package::name), field("folder", &Package::folder, "Relative to the root"));
};

struct Profile {
  std::string root;
  std::string kind = "unknown";
  std::string workspace = "unknown";
  std::vector<std::string> stacks;
  std::string package_manager;
  std::vector<std::string> validation_commands;
  std::vector<std::string> evidence;
  bool commands_configured = false;
  bool commands_untrusted = false;
  std::vector<CommandPlan> plans;
  std::vector<Package> packages;
  std::vector<std::string> unchecked;

  static constexpr auto fields = tenon::fields(
      field("root", &Profile::root, "The project root, in which the commands run"),
      field("kind", &Profile::kind, "The one language or build system, or tauri, mixed or unknown"),
      field("workspace", &Profile::workspace, "single-package, monorepo, mixed or unknown"),
      field("stacks", &Profile::stacks, "Languages, build systems and layouts"),
      field("packageManager", &Profile::package_manager,
            "Of Node, else of Python; empty where there is none"),
      field("validationCommands", &Profile::validation_commands,
            "Shell commands, best first. Steps that depend on one another are joined by &&"),
      field("evidence", &Profile::evidence, "What each finding rests on"),
      field("commandsConfigured", &Profile::commands_configured,
            "The commands come from the settings, not from discovery"),
      field("commandsUntrusted", &Profile::commands_untrusted,
            "They come from a settings file that is not trusted, so they must ask before they run"),
      field("plans", &Profile::plans, "One for each of validationCommands").defaulted(),
      field("packages", &Profile::packages, "The named Node packages below the root").defaulted(),
      field("unchecked", &Profile::unchecked, "Tests and builds that the commands leave out, and why")
          .defaulted());
};

/// Looks at the files on each call, so it follows edits.
inline constexpr Service<Nothing, Profile> profile{"project.profile",
                                                   "What the workspace is and how to validate it"};

/// The kind of contribution by which a module adds to the profile. Its descriptor is a DetectorRule.
/// With a handler, it is also called: `Result<Detection>(const DetectorQuery&, Call&)`.
inline constexpr std::string_view detector_kind = "detector";

struct DetectorRule {
  std::vector<std::string> markers;
  std::string stack;
  std::vector<std::string> commands;

  static constexpr auto fields = tenon::fields(
      field("markers", &DetectorRule::markers,
            "Paths from the root; the last name may be a glob. The detector applies if one exists. "
            "A handler with no markers always applies")
          .defaulted(),
      field("stack", &DetectorRule::stack).defaulted(),
      field("commands", &DetectorRule::commands).defaulted());
};

struct ScriptName {
  std::string name;
  static constexpr auto fields =
      tenon::fields(field("name", &ScriptName::name, "In the root's package.json"));
};

struct ScriptVerdict {
  std::optional<std::string> hazard;
  static constexpr auto fields = tenon::fields(
      field("hazard", &ScriptVerdict::hazard, "Why it is no check: it fixes, watches, deploys or publishes"));
};

inline constexpr Service<ScriptName, ScriptVerdict> judge_script{"project.script",
                                                                 "Whether a script only checks"};

struct DetectorQuery {
  std::string root;
  static constexpr auto fields = tenon::fields(field("root", &DetectorQuery::root, "The project root"));
};

struct Detection {
  std::vector<std::string> stacks;
  std::vector<std::string> evidence;
  std::vector<std::string> commands;

  static constexpr auto fields = tenon::fields(field("stacks", &Detection::stacks).defaulted(),
                                               field("evidence", &Detection::evidence).defaulted(),
                                               field("commands", &Detection::commands).defaulted());
};

}  // namespace tenon::project
