#include "named_paths.hpp"

#include "common/confinement.hpp"
#include "common/environment.hpp"

namespace tenon::mcp {
namespace {

namespace fs = std::filesystem;

bool holds_home(const fs::path& folder) {
  return lies_in(users_home(), folder.native());
}

/// A script loads others. It gives the file alone where those could only be in a folder that holds much else.
fs::path package_of(const fs::path& file) {
  std::error_code absent;
  if (const auto at = file.native().find("/node_modules/"); at != std::string::npos)
    return file.native().substr(0, at) + "/node_modules";
  const bool is_code =
      ::access(file.c_str(), X_OK) == 0 ||
      has(std::array{".js", ".mjs", ".cjs", ".ts", ".mts", ".py", ".rb", ".sh"}, file.extension().native());
  for (fs::path folder = file.parent_path(); is_code && !holds_home(folder) && folder != "/tmp";
       folder = folder.parent_path()) {
    for (const char* mark : {"package.json", "pyproject.toml", "pyvenv.cfg", "Gemfile"}) {
      if (fs::exists(folder / mark, absent)) return folder;
    }
  }
  return file;
}

}  // namespace

Result<Json> permissions_for(const std::vector<std::string>& words, const Instance& instance,
                             bool is_projects) {
  Json permissions = Json::object();
  const auto add = [&](const char* access, const fs::path& path) {
    const std::string written =
        is_projects && lies_in(path.native(), instance.root().native()) ? "." : path.native();
    if (!has(member(permissions, access), Json(written))) permissions[access].push_back(written);
  };
  for (std::string_view word : words) {
    if (word.data() == words.front().data() && !contains(word, "/")) continue;
    if (word.starts_with('-')) word = contains(word, "=") ? word.substr(word.find('=') + 1) : "";
    std::error_code absent;
    const fs::path named = (instance.start_folder() / with_home(word)).lexically_normal();
    const fs::path real = fs::canonical(named, absent);
    const auto is_systems = [&](std::string_view folder) { return lies_in(named.native(), folder); };
    if (word.empty() || absent ||
        (std::ranges::any_of(confinement::system_folders, is_systems) &&
         !lies_in(real.native(), instance.root().native())))
      continue;
    if (holds_home(real)) {
      return fail(
          Code::validation,
          concat("a confined server cannot be given ", real.native(), ", which holds your home folder"),
          "Name a folder within it, or add --unconfined.");
    }
    fs::is_directory(real, absent) ? add("write", real) : add("read", package_of(named));
  }
  return permissions;
}

}  // namespace tenon::mcp
