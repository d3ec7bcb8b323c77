// A module's source: a folder, or one script.
#pragma once

#include <map>

#include "files.hpp"

namespace tenon::authoring {

enum class BuildSystem : std::uint8_t { none, cmake, cargo, script };

struct Source {
  fs::path path;
  std::string name;
  BuildSystem system = BuildSystem::none;
  /// The built module.
  fs::path dist{};

  static Result<Source> open(const fs::path& path);

  bool is_one_file() const { return !fs::is_directory(path); }
  fs::path folder() const { return is_one_file() ? path.parent_path() : path; }
  /// Where the build keeps what it needs between runs.
  fs::path work() const { return path / "build/tenon"; }
};

BuildSystem build_system_of(const fs::path& path);

/// For a folder without a build system, which would otherwise pass for a module that is only data.
Result<> refuse_loose_code(const fs::path& folder);

/// When each source file last changed, in nanoseconds. Left out are outputs and editors' own files.
using ChangeTimes = std::map<std::string, std::int64_t>;
ChangeTimes change_times(const fs::path& path);

/// Puts the link .sdk into a source folder, through which Cargo, editors and tests find the SDKs.
void link_sdk(const Instance& instance, const fs::path& folder);

}  // namespace tenon::authoring
