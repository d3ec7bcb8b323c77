#include "building/source.hpp"

#include "common/names.hpp"

namespace tenon::authoring {
namespace {

/// The inode's time, since a file that is restored or moved here keeps an old modification time.
std::int64_t change_time(const fs::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) return 0;
  return std::int64_t{status.st_ctim.tv_sec} * 1'000'000'000 + status.st_ctim.tv_nsec;
}

bool is_source(const fs::path& path, bool top) {
  const std::string name = path.filename();
  if (name.starts_with('.') || name.starts_with('#') || name.ends_with('~')) return false;
  if (top && (name == "build" || name == "dist" || name == "target")) return false;
  return !is_present(path / "CMakeCache.txt") && !is_present(path / "CACHEDIR.TAG");
}

}  // namespace

BuildSystem build_system_of(const fs::path& folder) {
  if (is_present(folder / "CMakeLists.txt")) return BuildSystem::cmake;
  return is_present(folder / "Cargo.toml") ? BuildSystem::cargo : BuildSystem::none;
}

Result<Source> Source::open(const fs::path& folder) {
  TENON_TRY(manifest, read_manifest(folder));
  Source source{folder, std::string(text_of(manifest, "name")), build_system_of(folder)};
  if (!is_plain_name(source.name)) {
    return fail(Code::validation,
                concat(folder.native(), "/module.json: '", source.name, "' is no name for a module"),
                "Set \"name\" to lower-case letters, digits, - and _, starting with a letter.");
  }
  if (source.system == BuildSystem::none && manifest.contains("library")) {
    return fail(Code::validation, concat(folder.native(), " is a built module"),
                "Name its source folder, the one with CMakeLists.txt or Cargo.toml.");
  }
  if (source.system == BuildSystem::none) TENON_CHECK(refuse_loose_code(folder));
  return source;
}

Result<> refuse_loose_code(const fs::path& folder) {
  for (const auto& [file, time] : change_times(folder)) {
    const fs::path path = fs::path(file).lexically_relative(folder);
    if (*path.begin() == "assets" || !has(std::array{".c", ".cc", ".cpp", ".rs"}, path.extension())) continue;
    return fail(Code::validation,
                concat(folder.native(), " holds ", path.native(), " but no CMakeLists.txt or Cargo.toml"),
                "Add one. `tenon module new` shows what it needs.");
  }
  return {};
}

ChangeTimes change_times(const fs::path& folder) {
  ChangeTimes times;
  std::error_code fault;
  for (fs::recursive_directory_iterator it(folder, fs::directory_options::skip_permission_denied, fault), end;
       !fault && it != end; it.increment(fault)) {
    std::error_code gone;
    if (!is_source(it->path(), it.depth() == 0)) {
      it.disable_recursion_pending();
    } else if (!it->is_directory(gone)) {
      times.emplace(it->path(), change_time(it->path()));
    }
  }
  return times;
}

}  // namespace tenon::authoring
