// A module's source folder.
#pragma once

#include <map>

#include "files.hpp"

namespace tenon::authoring {

enum class BuildSystem : std::uint8_t { none, cmake, cargo };

struct Source {
  fs::path folder;
  std::string name;
  BuildSystem system = BuildSystem::none;

  static Result<Source> open(const fs::path& folder);

  /// Where the build keeps what it needs between runs.
  fs::path work() const { return folder / "build/tenon"; }
  /// The built module.
  fs::path dist() const { return folder / "dist" / name; }
};

BuildSystem build_system_of(const fs::path& folder);

/// For a folder without a build system, which would otherwise pass for a module that is only data.
Result<> refuse_loose_code(const fs::path& folder);

/// When each source file last changed, in nanoseconds. Left out are outputs and editors' own files.
using ChangeTimes = std::map<std::string, std::int64_t>;
ChangeTimes change_times(const fs::path& folder);

}  // namespace tenon::authoring
