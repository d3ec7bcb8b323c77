#include "view.hpp"

#include <ranges>

#include "common/confinement.hpp"
#include "common/secret_sources.hpp"
#include "environment.hpp"
#include "frames.hpp"
#include "paths.hpp"
#include "system.hpp"
#include "toolchains.hpp"

namespace tenon::sandbox {
namespace {

using workspace::Mount;
using workspace::MountKind;

constexpr std::array devices{"/dev/null",   "/dev/zero",    "/dev/full",
                             "/dev/random", "/dev/urandom", "/dev/tty"};
constexpr auto device_links =
    std::to_array<std::pair<const char*, const char*>>({{"fd", "/proc/self/fd"},
                                                        {"stdin", "/proc/self/fd/0"},
                                                        {"stdout", "/proc/self/fd/1"},
                                                        {"stderr", "/proc/self/fd/2"},
                                                        {"ptmx", "pts/ptmx"}});

constexpr const char* other_tmp = "/var/tmp";
/// Runtimes size their pools and heaps by these. The rest of /sys tells of the user's devices and processes.
constexpr std::array machine_facts{"/sys/devices/system/cpu", "/sys/devices/system/node",
                                   "/sys/kernel/mm/transparent_hugepage", "/sys/fs/cgroup/cpu.max",
                                   "/sys/fs/cgroup/memory.max"};

ino_t inode_of(const std::string& path) {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

/// A folder of the agent's own, rather than a part of the host at its real path.
bool is_private(const Mount& mount) {
  return mount.kind == MountKind::scratch ||
         (mount.kind == MountKind::writable && mount.source != mount.path);
}

const Mount* last_holding(std::span<const Mount> mounts, std::string_view path) {
  for (const Mount& mount : mounts | std::views::reverse) {
    if (lies_in(path, mount.path)) return &mount;
  }
  return nullptr;
}

std::vector<std::string> host_folders(const Instance& instance) {
  std::vector<std::string> folders;
  for (const char* which : {"settings", "state", "cache", "data"}) {
    if (auto real = resolve_outside(instance.host_folder(which).native(), {})) folders.push_back(*real);
  }
  return folders;
}

}  // namespace

workspace::MountPlan empty_workspace(const std::string& root) {
  Mounts mounts{{workspace::MountKind::scratch, "/tmp"}};
  // A project in /usr/src would show with the system.
  const auto holds_root = [&](std::string_view folder) { return root != folder && lies_in(root, folder); };
  if (std::ranges::any_of(confinement::system_folders, holds_root))
    mounts.push_back({workspace::MountKind::scratch, root});
  return {.mounts = std::move(mounts)};
}

std::vector<std::string> writable_folders(const Instance& instance, const Mounts& planned) {
  if (planned.empty()) return {};
  // No agent works in a root that holds the home folder, and the toolchains there must show.
  std::vector<std::string> folders;
  if (!lies_in(home_folder(), instance.root().native())) folders.push_back(instance.root());
  for (const Mount& mount : planned) {
    if ((mount.kind == MountKind::writable || mount.gated) && !lies_in_any(mount.source, folders)) {
      folders.push_back(mount.source);
    }
  }
  return folders;
}

std::vector<std::string> empty_view_options(const Instance& instance) {
  std::vector<std::string> words{"--proc", "/proc", "--ro-bind", instance.folder() / "inside",
                                 std::string(programs_folder)};
  for (const auto& [name, target] : device_links)
    words.insert(words.end(), {"--symlink", target, concat("/dev/", name)});
  for (const std::string_view folder : system_folders) {
    std::error_code not_a_link;
    const std::string target = std::filesystem::read_symlink(folder, not_a_link);
    if (!not_a_link) words.insert(words.end(), {"--symlink", target, std::string(folder)});
  }
  return words;
}

View::View(const Instance& instance, const Settings& settings, Mounts planned, const std::string& kept_home)
    : scratch_size_(std::to_string(settings.memory_bytes() / 4)), mounts_(std::move(planned)) {
  const auto is_link = [](const Mount& mount) { return mount.kind == MountKind::link; };
  std::ranges::copy_if(mounts_, std::back_inserter(links_), is_link);
  std::erase_if(mounts_, is_link);
  // Until it is mounted, it counts as what it is to a command.
  for (Mount& mount : mounts_) mount.kind = mount.gated ? MountKind::writable : mount.kind;
  const Surroundings around{home_folder(), writable_folders(instance, mounts_), host_folders(instance),
                            settings.network};
  for (const std::string_view name : system_folders) {
    const std::string folder(name);
    if (struct stat status{}; ::lstat(folder.c_str(), &status) == 0 && !S_ISLNK(status.st_mode))
      add({MountKind::read_only, folder, folder});
  }
  if (mount_above(other_tmp) == nullptr) add({MountKind::scratch, other_tmp});
  if (const auto written = normal_path(variable("HOME")); resolve_outside(written, {}) == around.home)
    links_.push_back({MountKind::link, written, around.home});
  add({kept_home.empty() ? MountKind::scratch : MountKind::writable, around.home, kept_home});
  writable_scratch_ = {around.home, std::string(runtime_folder), other_tmp};
  add({MountKind::scratch, std::string(runtime_folder)});
  add({MountKind::read_only, std::string(programs_folder), instance.folder() / "inside"});

  Mounts outside = toolchain_mounts(around);
  std::ranges::move(system_secrets(instance.cache_folder() / "system-secrets"), std::back_inserter(outside));
  for (const auto& folder : around.private_folders) outside.push_back({MountKind::hidden_folder, folder});
  for (auto& file : secrets::files_in(instance.setting("secrets"), around.home))
    outside.push_back({MountKind::hidden_file, std::move(file)});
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

View::~View() {
  for (const auto& [path, folders] : overlays_) {
    ::chmod((folders.second + "/work").c_str(), 0700);  // The kernel makes it without any rights.
    std::error_code ignored;
    std::filesystem::remove_all(folders.second, ignored);
  }
}

void View::keep(const Cache& cache) {
  const Mount* above = mount_above(cache.path);
  if (above != nullptr && is_private(*above)) return add({MountKind::writable, cache.path, cache.source});
  if (above == nullptr || above->path != cache.path || above->kind != MountKind::read_only ||
      contains(above->source + cache.source, "\n"))
    return;
  if (std::string work = concat(cache.source, ".work-", random_token()); ::mkdir(work.c_str(), 0700) == 0)
    overlays_[cache.path] = {cache.source, std::move(work)};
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
  return last_holding(mounts_, path);
}

std::vector<MountStep> View::steps() const {
  std::vector<MountStep> steps{{MountStep::terminals, "/dev/pts", "", "/"},
                               {MountStep::tmpfs, "/dev/shm", scratch_size_, "/"}};
  for (const char* device : devices) steps.push_back({MountStep::bind_device, device, device, "/"});
  for (const char* path : confinement::kernel_controls) {
    if (is_present(path)) steps.push_back({MountStep::rebind_read_only, path, path});
  }
  for (const char* path : machine_facts) {
    if (is_present(path)) steps.push_back({MountStep::bind_read_only, path, path, "/"});
  }
  std::vector<MountStep> seals{{MountStep::seal, "/"}};
  for (auto mount = mounts_.begin(); mount != mounts_.end(); ++mount) {
    MountStep& step = steps.emplace_back(MountStep{MountStep::bind, mount->path, mount->source, "/"});
    // Nothing is ever created in a folder that stands at its real path, such as the project.
    if (const Mount* above = last_holding({mounts_.begin(), mount}, mount->path))
      step.made_below = above->source == above->path ? "" : above->path;
    if (const auto layered = overlays_.find(mount->path);
        layered != overlays_.end() && mount->kind == MountKind::read_only) {
      step.action = MountStep::overlay;
      step.source = concat(mount->source, '\n', layered->second.first, '\n', layered->second.second);
    } else if (mount->kind == MountKind::read_only || mount->gated) {
      step.action = MountStep::bind_read_only;
    } else if (mount->kind == MountKind::hidden_file) {
      // No device can be opened through such a mount, so reading and writing are both denied.
      step.action = MountStep::bind_read_only;
      step.source = "/dev/null";
    } else if (mount->kind != MountKind::writable) {
      step.action = MountStep::tmpfs;
      step.source = scratch_size_;
      if (!has(writable_scratch_, mount->path)) seals.push_back({MountStep::seal, mount->path});
    }
  }
  for (const Mount& link : links_) {
    // Within a folder at its real path the host's own link shows, and above a mount there is a folder by now.
    const Mount* above = mount_above(link.path);
    const auto lies_below = [&](const MountStep& step) {
      return lies_in(step.path, link.path) ||
             (step.action == MountStep::link && lies_in(link.path, step.path));
    };
    if ((above == nullptr || is_private(*above)) && !is_system_path(link.path) &&
        std::ranges::none_of(steps, lies_below))
      steps.push_back({MountStep::link, link.path, link.source, above == nullptr ? "/" : above->path});
  }
  steps.insert(steps.end(), seals.begin(), seals.end());
  return steps;
}

bool View::is_intact() const {
  return std::ranges::all_of(covered_, [](const auto& file) { return inode_of(file.first) == file.second; });
}

}  // namespace tenon::sandbox
