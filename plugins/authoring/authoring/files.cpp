#include "files.hpp"

#include "common/script_sources.hpp"

namespace tenon::authoring {

Result<fs::path> named_source(const Call& call, const std::optional<std::string>& name) {
  const fs::path given = name ? call.instance().start_folder() / *name : call.instance().start_folder();
  std::error_code fault;
  auto folder = fs::canonical(given, fault);
  if (fault) return fail(system_error("open", given.native(), fault.value()));
  if (fs::is_directory(folder, fault) || is_script_file(folder)) return folder;
  return fail(Code::validation, concat(given.native(), " is not a folder or a script"),
              "Name the folder that holds module.json.");
}

bool is_present(const fs::path& path) {
  return ::access(path.c_str(), F_OK) == 0;
}

Result<std::vector<fs::path>> files_below(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code fault;
  for (fs::recursive_directory_iterator it(folder, fault), end; !fault && it != end; it.increment(fault)) {
    std::error_code gone;
    if (it->is_symlink(gone) || it->is_regular_file(gone))
      files.push_back(it->path().lexically_relative(folder));
  }
  if (fault) return fail(system_error("list", folder.native(), fault.value()));
  std::ranges::sort(files);
  return files;
}

Result<> copy_by_rename(const fs::path& from, const fs::path& to) {
  const fs::path staged = to.parent_path() / concat(".tenon-", random_token(), ".tmp");
  std::error_code fault;
  fs::create_directories(to.parent_path(), fault);
  if (!fault) fs::copy(from, staged, fs::copy_options::copy_symlinks, fault);
  if (!fault) fs::rename(staged, to, fault);
  if (!fault) return {};
  ::unlink(staged.c_str());
  return fail(system_error(concat("copy ", from.native(), " to"), to.native(), fault.value()));
}

Result<Json> read_manifest(const fs::path& folder) {
  const fs::path file = is_script_file(folder) ? folder : folder / "module.json";
  if (!is_present(file)) {
    return fail(Code::not_found, concat(folder.native(), " holds no module.json"),
                "Name a module's folder, or start one with `tenon module new NAME`.");
  }
  TENON_TRY(text, manifest_text(folder));
  return parse_json(text, file.native(), {.comments = true});
}

}  // namespace tenon::authoring
