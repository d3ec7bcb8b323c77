#include "building/source.hpp"

#include "common/descriptors.hpp"
#include "common/names.hpp"
#include "common/script_sources.hpp"

namespace tenon::authoring {
namespace {

/// The inode's time, since a file that is restored or moved here keeps an old modification time.
std::int64_t change_time(const fs::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) return 0;
  return std::int64_t{status.st_ctim.tv_sec} * 1'000'000'000 + status.st_ctim.tv_nsec;
}

}  // namespace

BuildSystem build_system_of(const fs::path& path) {
  const Json manifest = read_manifest(path).value_or(Json());
  if (is_script_file(path) || (runs_programs(manifest) && !manifest.contains("code")))
    return BuildSystem::script;
  if (is_present(path / "CMakeLists.txt")) return BuildSystem::cmake;
  return is_present(path / "Cargo.toml") ? BuildSystem::cargo : BuildSystem::none;
}

Result<Source> Source::open(const fs::path& path) {
  TENON_TRY(manifest, read_manifest(path));
  Source source{path, std::string(text_of(manifest, "name")), build_system_of(path)};
  if (!is_plain_name(source.name)) {
    return fail(Code::validation,
                concat(path.native(), source.is_one_file() ? "" : "/module.json", ": '", source.name,
                       "' is no name for a module"),
                "Set \"name\" to lower-case letters, digits, - and _, starting with a letter.");
  }
  source.dist = source.folder() / "dist" / source.name;
  if (source.system == BuildSystem::none && (manifest.contains("library") || manifest.contains("code"))) {
    return fail(Code::validation, concat(path.native(), " is a built module"),
                "Name its source folder, the one that holds dist.");
  }
  if (source.system == BuildSystem::none) TENON_CHECK(refuse_loose_code(path));
  return source;
}

Result<> refuse_loose_code(const fs::path& folder) {
  for (const auto& [file, time] : change_times(folder)) {
    const fs::path path = fs::path(file).lexically_relative(folder);
    if (has(std::array{".py", ".ts", ".js"}, path.extension()) && !path.has_parent_path() &&
        path.stem() == "main") {
      return fail(Code::validation,
                  concat(folder.native(), " holds ", path.native(), ", which its manifest does not name"),
                  concat(R"(Add "script": ")", path.native(), R"(" to module.json.)"));
    }
    if (*path.begin() == "assets" || !has(std::array{".c", ".cc", ".cpp", ".rs"}, path.extension())) continue;
    return fail(Code::validation,
                concat(folder.native(), " holds ", path.native(), " but no CMakeLists.txt or Cargo.toml"),
                "Add one. `tenon module new` shows what it needs.");
  }
  return {};
}

ChangeTimes change_times(const fs::path& path) {
  if (is_script_file(path)) return {{path, change_time(path)}};
  ChangeTimes times;
  std::error_code fault;
  for (fs::recursive_directory_iterator it(path, fs::directory_options::skip_permission_denied, fault), end;
       !fault && it != end; it.increment(fault)) {
    std::error_code gone;
    if (is_by_product(it->path(), it.depth() == 0)) {
      it.disable_recursion_pending();
    } else if (!it->is_directory(gone)) {
      times.emplace(it->path(), change_time(it->path()));
    }
  }
  return times;
}

void link_sdk(const Instance& instance, const fs::path& folder) {
  const fs::path target = instance.host_folder("prefix") / TENON_DATA_FOLDER / "sdk";
  const fs::path link = folder / ".sdk";
  std::error_code ignored;
  if (fs::is_symlink(link, ignored) && fs::read_symlink(link, ignored) != target) fs::remove(link, ignored);
  fs::create_directory_symlink(target, link, ignored);
  if (!is_present(folder / "package.json")) return;
  // As npm would for "tenon": "file:.sdk/node".
  fs::create_directory(folder / "node_modules", ignored);
  fs::create_directory_symlink("../.sdk/node", folder / "node_modules/tenon", ignored);
}

}  // namespace tenon::authoring
