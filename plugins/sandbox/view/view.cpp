#include "view.hpp"

#include <ranges>

#include "environment.hpp"
#include "frames.hpp"
#include "paths.hpp"
#include "system.hpp"
#include "toolchains.hpp"

namespace tenon::sandbox {
namespace {

using workspace::Mount;
using workspace::MountKind;

ino_t inode_of(const std::string& path) {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

/// A folder of the agent's own, rather than a part of the host at its real path.
bool is_private(const Mount& mount) {
  return mount.kind == MountKind::scratch ||
         (mount.kind == MountKind::writable && mount.source != mount.path);
}

std::vector<std::string> host_folders(const Instance& instance) {
  std::vector<std::string> folders;
  for (const char* which : {"settings", "state", "cache", "data"}) {
    if (auto real = resolve_outside(instance.host_folder(which).native(), {})) folders.push_back(*real);
  }
  return folders;
}

}  // namespace

std::vector<std::string> writable_folders(const Instance& instance, const Mounts& planned) {
  if (planned.empty()) return {};
  std::vector<std::string> folders{instance.root()};
  for (const Mount& mount : planned) {
    if (mount.kind == MountKind::writable && !lies_in_any(mount.source, folders)) {
      folders.push_back(mount.source);
    }
  }
  return folders;
}

View::View(const Instance& instance, const Settings& settings, Mounts planned, const std::string& kept_home)
    : scratch_size_(std::to_string(settings.memory_bytes() / 4)), mounts_(std::move(planned)) {
  const Surroundings around{home_folder(), writable_folders(instance, mounts_), host_folders(instance),
                            settings.network};
  for (const std::string_view name : system_folders) {
    const std::string folder(name);
    std::error_code not_a_link;
    const std::string target = std::filesystem::read_symlink(folder, not_a_link);
    if (!not_a_link) links_.emplace_back(target, folder);
    if (not_a_link && is_present(folder)) add({MountKind::read_only, folder, folder});
  }
  add({kept_home.empty() ? MountKind::scratch : MountKind::writable, around.home, kept_home});
  writable_scratch_ = {around.home, std::string(runtime_folder)};
  add({MountKind::scratch, std::string(runtime_folder)});
  add({MountKind::read_only, std::string(programs_folder), instance.folder() / "inside"});

  Mounts outside = toolchain_mounts(around);
  std::ranges::move(system_secrets(instance.cache_folder() / "system-secrets"), std::back_inserter(outside));
  for (const auto& folder : around.private_folders) outside.push_back({MountKind::hidden_folder, folder});
  if (const auto resolver =
          settings.network ? resolve_outside("/etc/resolv.conf", around.writable) : std::nullopt) {
    outside.push_back({MountKind::read_only, *resolver, *resolver});
  }
  for (Mount& mount : outside) {
    const Mount* above = mount_above(mount.path);
    const bool visible = above != nullptr && above->kind == MountKind::read_only;
    const bool vacant = above == nullptr || is_private(*above);
    if (mount.kind == MountKind::read_only ? !vacant : !visible) continue;
    if (mount.kind == MountKind::hidden_file) covered_.emplace_back(mount.path, inode_of(mount.path));
    add(std::move(mount));
  }
}

void View::reveal(Mount mount, const std::vector<std::string>& writable) {
  const Mount* above = mount_above(mount.path);
  const bool opens =
      above != nullptr && above->kind == MountKind::read_only && mount.kind == MountKind::writable;
  const auto real = resolve_outside(mount.path, writable);
  const auto holds = [&](const Mount& other) { return lies_in(other.path, mount.path); };
  if (!real || (above != nullptr && !is_private(*above) && !opens) || std::ranges::any_of(mounts_, holds))
    return;
  mount.source = *real;
  add(std::move(mount));
}

/// Each goes right after the last mount that holds it, and so before all that it holds.
void View::add(Mount mount) {
  const Mount* above = mount_above(mount.path);
  const auto place = above == nullptr ? 0 : above - mounts_.data() + 1;
  mounts_.insert(mounts_.begin() + place, std::move(mount));
}

const Mount* View::mount_above(std::string_view path) const {
  for (const Mount& mount : mounts_ | std::views::reverse) {
    if (lies_in(path, mount.path)) return &mount;
  }
  return nullptr;
}

void View::clear_mount_points() const {
  for (const Mount& mount : mounts_) {
    const Mount* above = mount_above(parent_of(mount.path));
    if (above == nullptr || above->kind != MountKind::writable || !is_private(*above)) continue;
    Descriptor folder(::open(above->source.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    for (const auto step : split(std::string_view(mount.path).substr(above->path.size() + 1), '/')) {
      const std::string name(step);
      struct stat status{};
      if (::fstatat(folder.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) break;
      if (S_ISLNK(status.st_mode)) ::unlinkat(folder.get(), name.c_str(), 0);
      folder =
          Descriptor(::openat(folder.get(), name.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    }
  }
}

std::vector<std::string> View::options() const {
  std::vector<std::string> words{"--proc", "/proc",       "--dev",   "/dev",
                                 "--size", scratch_size_, "--tmpfs", "/dev/shm"};
  const auto say = [&](std::initializer_list<std::string> more) { words.insert(words.end(), more); };
  for (const auto& [target, path] : links_) say({"--symlink", target, path});
  std::vector<std::string> sealed{"/dev", "/"};
  for (const Mount& mount : mounts_) {
    if (mount.kind == MountKind::writable) {
      say({"--bind", mount.source, mount.path});
    } else if (mount.kind == MountKind::read_only) {
      say({"--ro-bind", mount.source, mount.path});
    } else if (mount.kind == MountKind::hidden_file) {
      // No device can be opened through such a mount, so reading and writing are both denied.
      say({"--ro-bind", "/dev/null", mount.path});
    } else {
      say({"--size", scratch_size_, "--tmpfs", mount.path});
      if (!has(writable_scratch_, mount.path)) sealed.push_back(mount.path);
    }
  }
  for (const auto& path : sealed) say({"--remount-ro", path});
  return words;
}

bool View::is_intact() const {
  return std::ranges::all_of(covered_, [](const auto& file) { return inode_of(file.first) == file.second; });
}

}  // namespace tenon::sandbox
