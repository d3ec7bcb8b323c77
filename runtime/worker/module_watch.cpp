#include "worker/module_watch.hpp"

#include "common/project_bundles.hpp"
#include "common/script_sources.hpp"
#include "common/watchers.hpp"
#include "kernel/catalog/stamp.hpp"

namespace tenon::runtime {
namespace {

/// Folders that do not exist yet show in the times of those that would hold them.
std::vector<Stamp> stamps_of(const Places& places, ModuleWatch::Part part) {
  const bool installed = part == ModuleWatch::Part::installed;
  std::vector<Stamp> stamps;
  const auto add = [&](const std::filesystem::path& path) {
    stamps.push_back(Stamp::at(AT_FDCWD, path.c_str()));
  };
  // An install moves a link in the first or the second, and a project's module counts only once it is
  // trusted.
  if (installed) {
    for (const auto& folder : {places.data, ProjectBundles::of(places.root, places.data).folder,
                               places.state / "trust", places.root / ".tenon"})
      add(folder);
  }
  for (const ModuleFolder& folder : places.module_folders) {
    if (folder.provenance == Provenance::shipped || folder.sealed != installed) continue;
    add(folder.sealed ? folder.path.parent_path() : folder.path);
    if (folder.sealed || stamps.back() == Stamp{}) continue;
    std::error_code fault;
    for (std::filesystem::directory_iterator it(folder.path, fault), end; !fault && it != end;
         it.increment(fault))
      add(it->path() / "module.json");
  }
  return stamps;
}

}  // namespace

bool ModuleWatch::sees_change(const Places& places) {
  std::uint64_t digest = 0;
  Stamp newest;
  for (const Stamp& stamp : stamps_of(places, part_)) {
    digest = (digest * 31) + stamp.inode + static_cast<std::uint64_t>(stamp.size + stamp.changed);
    if (stamp.changed > newest.changed) newest = stamp;
  }
  // Files are stamped by a coarser clock.
  const std::chrono::nanoseconds start = (since_ - std::chrono::milliseconds(20)).time_since_epoch();
  const bool changed = digest_ ? digest != digest_ : newest.changed >= start.count();
  digest_ = newest.settled() ? digest : ~digest;
  return changed;
}

bool ModuleWatch::wait_for_builds(const Places& places) {
  return watchers::wait_for_builds(places.state, [&] {
    std::vector<std::filesystem::path> folders{places.root / project_modules_folder};
    for (const ModuleFolder& folder : places.module_folders) {
      std::error_code absent;
      if (folder.provenance == Provenance::named) folders.push_back(weakly_canonical(folder.path, absent));
    }
    return folders;
  });
}

}  // namespace tenon::runtime
