// The kinds through which modules take part in building, checking and starting others.
#pragma once

#include <map>

#include "tenon/contracts/host.hpp"

namespace tenon::builds {

/// `Result<Launch>(const Scripted&, Call&)`, for a module whose manifest has "script" or "commands", before
/// its worker starts. The host takes it only from a module in its own process, a shipped one first.
inline constexpr std::string_view runner_kind = "scriptRunner";

struct Scripted {
  std::string folder;
  Json manifest;
  static constexpr auto fields =
      tenon::fields(field("folder", &Scripted::folder), field("manifest", &Scripted::manifest));
};

struct Launch {
  std::vector<std::string> command;
  std::map<std::string, std::string> programs;
  std::vector<std::string> readable;
  static constexpr auto fields = tenon::fields(
      field("command", &Launch::command, "Starts the script, which finds its link at descriptor 3"),
      field("programs", &Launch::programs, "The path of each program that its commands name"),
      field("readable", &Launch::readable, "What those need to see, such as an interpreter"));
};

/// It finds the interpreter, and installs the locked dependencies if they are missing.
inline constexpr Service<Scripted, Launch> prepare{"tenon-scripts.prepare", "Makes a script ready to start"};

struct Completing {
  std::string folder;
  Json manifest;
  std::string earlier;
  static constexpr auto fields =
      tenon::fields(field("folder", &Completing::folder, "A copy of the sources, to which files are added"),
                    field("manifest", &Completing::manifest),
                    field("earlier", &Completing::earlier, "The last build, whose lock is kept if it fits"));
};

/// It locks the dependencies, and gives what the script describes. The script runs confined for that.
inline constexpr Service<Completing, Json> complete{"tenon-scripts.complete", "Builds a script in place"};

/// `Result<>(const Building&, Call&)`. The host calls it for a project's script that the user trusts.
inline constexpr std::string_view builder_kind = "moduleBuilder";

struct Building {
  std::string source;
  std::string output;
  static constexpr auto fields =
      tenon::fields(field("source", &Building::source, "A folder, or one file"),
                    field("output", &Building::output, "The built module's folder"));
};

/// `Result<>(const Candidate&, Call&)`, named like the kind that its module consumes. It says whether a
/// build's contributions of that kind would work, and changes nothing. An error keeps the build from being
/// installed, and from taking over in a running host.
inline constexpr std::string_view vetting_kind = "vetting";

struct Candidate {
  std::string module;
  std::vector<Json> contributions;
  bool confined = true;
  bool apart = false;
  static constexpr auto fields = tenon::fields(
      field("module", &Candidate::module),
      field("contributions", &Candidate::contributions,
            "None, where only the build that it replaces has any"),
      field("confined", &Candidate::confined),
      field("apart", &Candidate::apart, "It is judged by itself, and not against what the user has stored"));
};

}  // namespace tenon::builds
