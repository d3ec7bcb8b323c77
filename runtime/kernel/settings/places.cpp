#include "kernel/settings/places.hpp"

#include "common/environment.hpp"
#include "common/project_bundles.hpp"
#include "common/script_sources.hpp"
#include "root/project_root.hpp"
#include "tenon/support/file.hpp"

namespace tenon::runtime {
namespace {

namespace fs = std::filesystem;

fs::path absolute_folder(const fs::path& folder) {
  std::error_code ignored;
  return (fs::absolute(folder, ignored) / "").lexically_normal().parent_path();
}

std::vector<ModuleFolder> module_folders_of(const Places& places) {
  std::vector<ModuleFolder> folders{{places.data / "modules", Provenance::installed}};
  std::vector<ModuleFolder> local;
  const bool any_sets = ::access(ProjectBundles::all_in(places.data).c_str(), F_OK) == 0;
  for (const auto& root : places.upward()) {
    if (!is_within(places.root, root)) continue;
    const Owner owner = root == places.root ? Owner::project : Owner::outer_project;
    if (const auto set = ProjectBundles::of(root, places.data); any_sets && set.root() == root.native())
      folders.push_back({set.link(), Provenance::installed, true, owner});
    const auto own = root / project_modules_folder;
    if (::access(own.c_str(), F_OK) != 0) continue;
    local.push_back({own, Provenance::project, false, owner});
    local.push_back({built_copy_of(own, places.state), Provenance::project, false, owner, own});
  }
  folders.push_back({places.data / "installed", Provenance::installed, true});
  folders.push_back({places.prefix / TENON_MODULES_FOLDER, Provenance::shipped});
  // Outermost first, so that a subfolder's module hides no guard.
  folders.insert(folders.end(), local.rbegin(), local.rend());
  return folders;
}

}  // namespace

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

Result<Places> Places::find(const fs::path& start, const fs::path& prefix, const Environment& environment) {
  Places places{.prefix = prefix};
  std::error_code fault;
  places.start = fs::canonical(start, fault);
  if (!fault && !fs::is_directory(places.start, fault))
    fault = std::make_error_code(std::errc::not_a_directory);
  if (fault) {
    return fail(Code::validation, system_error("start in", start.native(), fault.value()).message,
                "Name an existing folder with -C.");
  }

  const auto& home = places.home = users_home(environment("HOME"));
  for (const fs::path& ceiling :
       {home, fs::path(environment("TMPDIR")), fs::path("/tmp"), fs::path("/var/tmp")}) {
    if (ceiling.empty()) continue;
    if (auto real = fs::canonical(ceiling, fault); !fault) places.ceilings.push_back(std::move(real));
  }
  places.root = find_project_root(places.start, places.ceilings);

  const auto own_home = environment("TENON_HOME");
  const auto choose = [&](const char* inside, const char* variable, const char* usual) {
    if (!own_home.empty()) return absolute_folder(fs::path(own_home) / inside);
    const fs::path chosen = environment(variable);
    return (chosen.is_absolute() ? chosen : home / usual) / "tenon";
  };
  places.settings = choose("", "XDG_CONFIG_HOME", ".config");
  places.state = choose("state", "XDG_STATE_HOME", ".local/state");
  places.cache = choose("cache", "XDG_CACHE_HOME", ".cache");
  places.data = choose("data", "XDG_DATA_HOME", ".local/share");

  auto& folders = places.module_folders;
  folders = module_folders_of(places);
  const auto more = environment("TENON_MODULE_PATH");
  std::ptrdiff_t named = 0;
  for (const auto folder : split(more, ':')) {
    if (folder.empty()) continue;
    auto whole = absolute_folder(folder);
    if (std::ranges::find(folders, whole, &ModuleFolder::path) == folders.end())
      folders.insert(folders.begin() + named++, {std::move(whole), Provenance::named});
  }
  return places;
}

std::vector<fs::path> Places::upward() const {
  std::vector<fs::path> folders{start};
  for (auto folder = start.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (std::ranges::any_of(ceilings, [&](const auto& ceiling) { return is_within(ceiling, folder); })) break;
    folders.push_back(folder);
  }
  return folders;
}

}  // namespace tenon::runtime
