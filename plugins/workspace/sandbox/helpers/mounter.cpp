// Furnishes a sandbox that bubblewrap has left empty. It works from outside, so nothing inside ever has a
// capability or a way to the host's root. The supervisor runs nothing until this says that all is in place.
//
// bubblewrap could make these mounts, but it needs them all before it starts, and reads the whole mount table
// again after each: together, half the time of a short command.
#include <linux/nsfs.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>

#include <span>

#include "control.hpp"
#include "mount_step.hpp"

namespace tenon::sandbox {
namespace {

/// The steps come on stdin.
constexpr int supervisor_socket = 3;
constexpr std::uint64_t harmless = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV;

Result<> enter(const Descriptor& space, int type) {
  if (::setns(space.get(), type) == 0) return {};
  return fail(system_error("enter", "the sandbox's namespace"));
}

bool restrict_mount(int folder, const char* path, unsigned flags, std::uint64_t attributes) {
  mount_attr change{.attr_set = attributes};
  return ::mount_setattr(folder, path, flags, &change, sizeof change) == 0;
}

Result<Descriptor> copy_of_source(const MountStep& step) {
  Descriptor tree(::open_tree(AT_FDCWD, step.source.c_str(), OPEN_TREE_CLONE | AT_RECURSIVE));
  const std::uint64_t attributes = step.action == MountStep::bind_device ? MOUNT_ATTR_NOSUID
                                   : step.action == MountStep::bind      ? harmless
                                                                         : harmless | MOUNT_ATTR_RDONLY;
  if (tree && restrict_mount(tree.get(), "", AT_EMPTY_PATH | AT_RECURSIVE, attributes)) return tree;
  return fail(system_error("show", step.source));
}

using Options = std::initializer_list<std::pair<const char*, const char*>>;

Result<Descriptor> new_file_system(const char* type, Options options, unsigned attributes) {
  const Descriptor context(::fsopen(type, 0));
  const auto set = [&](const auto& option) {
    return ::fsconfig(context.get(), option.second != nullptr ? FSCONFIG_SET_STRING : FSCONFIG_SET_FLAG,
                      option.first, option.second, 0) == 0;
  };
  const bool made = context && set(std::pair("source", type)) && std::ranges::all_of(options, set) &&
                    ::fsconfig(context.get(), FSCONFIG_CMD_CREATE, nullptr, nullptr, 0) == 0;
  Descriptor tree(made ? ::fsmount(context.get(), 0, attributes) : -1);
  if (tree) return tree;
  return fail(system_error("create", concat("a ", type)));
}

/// Where the system or the disk allows no overlay, it is only the lower folder, read-only.
Result<Descriptor> new_overlay(const MountStep& step) {
  const auto folders = split(step.source, '\n');
  // By descriptors, since the options give some characters a meaning.
  std::array<Descriptor, 3> opened;
  std::array<std::string, 3> names;
  for (std::size_t i = 0; i < opened.size(); ++i) {
    opened[i] = Descriptor(::open(std::string(folders.at(i)).c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW));
    names[i] = concat("/proc/self/fd/", opened[i].get());
  }
  // Without `volatile`, the sandbox's end would wait until the whole disk is synced.
  auto tree = new_file_system("overlay",
                              {{"lowerdir", names[0].c_str()},
                               {"upperdir", names[1].c_str()},
                               {"workdir", names[2].c_str()},
                               {"userxattr", nullptr},
                               {"volatile", nullptr}},
                              harmless);
  return tree ? std::move(tree)
              : copy_of_source({MountStep::bind_read_only, step.path, std::string(folders[0])});
}

/// For each step that shows a part of the host, a copy of that. It ends in the namespace `inside`.
Result<std::vector<Descriptor>> copy_from_host(std::span<const MountStep> steps, const Descriptor& outside,
                                               const Descriptor& inside) {
  std::vector<Descriptor> trees(steps.size());
  TENON_CHECK(enter(outside, CLONE_NEWNS));
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (!has(std::array{MountStep::bind, MountStep::bind_read_only, MountStep::bind_device,
                        MountStep::overlay},
             steps[i].action))
      continue;
    TENON_TRY(tree, steps[i].action == MountStep::overlay ? new_overlay(steps[i]) : copy_of_source(steps[i]));
    trees[i] = std::move(tree);
  }
  TENON_CHECK(enter(inside, CLONE_NEWNS));
  return trees;
}

/// It is attached nowhere yet.
Result<Descriptor> new_mount(const MountStep& step, Descriptor from_host) {
  if (step.action == MountStep::tmpfs)
    return new_file_system("tmpfs", {{"mode", "755"}, {"size", step.source.c_str()}}, harmless);
  if (step.action == MountStep::terminals)
    return new_file_system("devpts", {{"mode", "620"}, {"ptmxmode", "666"}},
                           MOUNT_ATTR_NOSUID | MOUNT_ATTR_NOEXEC);
  if (step.action == MountStep::rebind_read_only) return copy_of_source(step);
  return from_host;
}

/// What an earlier command has left in the sandbox's own folders must not lead a mount astray, or stop it.
void make_way(const Descriptor& parent, const std::string& name, mode_t wanted) {
  struct stat found{};
  if (::fstatat(parent.get(), name.c_str(), &found, AT_SYMLINK_NOFOLLOW) != 0) return;
  if (S_ISLNK(found.st_mode)) {
    ::unlinkat(parent.get(), name.c_str(), 0);
  } else if ((found.st_mode & S_IFMT) != wanted && (S_ISDIR(found.st_mode) || wanted != S_IFREG)) {
    ::renameat(parent.get(), name.c_str(), parent.get(), concat(name, ".moved-", random_token()).c_str());
  } else if (S_ISDIR(found.st_mode) && (found.st_mode & S_IXUSR) == 0) {
    ::fchmod(Descriptor(::openat(parent.get(), name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW)).get(),
             0700);
  }
}

/// Opens `step.path`, and makes it as a folder, file or link where the step allows.
Result<Descriptor> make_place(const MountStep& step, mode_t type) {
  const std::string& start = step.made_below.empty() ? step.path : step.made_below;
  Descriptor place(::open(start.c_str(), O_PATH));
  // No command can write the root, and its links are the system's.
  const bool in_root = start == "/";
  auto names = split(std::string_view(step.path).substr(start.size()), '/');
  std::erase(names, "");
  for (std::size_t i = 0; place && i < names.size(); ++i) {
    const std::string name(names[i]);
    const mode_t wanted = i + 1 < names.size() ? S_IFDIR : type;
    if (!in_root) make_way(place, name, wanted);
    if (wanted == S_IFDIR) ::mkdirat(place.get(), name.c_str(), 0755);
    if (wanted == S_IFREG) ::mknodat(place.get(), name.c_str(), S_IFREG | 0444, 0);
    if (wanted == S_IFLNK) std::ignore = ::symlinkat(step.source.c_str(), place.get(), name.c_str());
    const int flags = (in_root ? 0 : O_NOFOLLOW) | (wanted == S_IFDIR ? O_DIRECTORY : 0);
    place = Descriptor(::openat(place.get(), name.c_str(), O_PATH | flags));
  }
  if (place) return place;
  return fail(system_error("mount on", step.path));
}

Result<> attach(const Descriptor& tree, const MountStep& step) {
  struct stat status{};
  ::fstat(tree.get(), &status);
  TENON_TRY(point, make_place(step, S_ISDIR(status.st_mode) ? S_IFDIR : S_IFREG));
  if (::move_mount(tree.get(), "", point.get(), "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) == 0)
    return {};
  return fail(system_error("mount on", step.path));
}

Result<> perform(const MountStep& step, Descriptor from_host) {
  if (step.action == MountStep::seal) {
    if (restrict_mount(AT_FDCWD, step.path.c_str(), 0, MOUNT_ATTR_RDONLY)) return {};
    return fail(system_error("seal", step.path));
  }
  if (step.action == MountStep::link) return make_place(step, S_IFLNK).map([](const Descriptor& /*made*/) {});
  TENON_TRY(tree, new_mount(step, std::move(from_host)));
  return attach(tree, step);
}

Result<> furnish() {
  const auto steps = unpack_steps(control::content_of(STDIN_FILENO));
  if (steps.empty()) return fail(Code::internal, "only the sandbox module starts this");
  const auto sandbox = control::receive(supervisor_socket);
  if (!sandbox) return {};  // bubblewrap says why.
  const Descriptor& inside = sandbox->attached;
  // This fails for the host's own namespace, so no mount can land there.
  TENON_CHECK(enter(Descriptor(::ioctl(inside.get(), NS_GET_USERNS)), CLONE_NEWUSER));
  // The host's mounts can be copied only from a namespace that belongs to the sandbox's user.
  const Descriptor outside(::unshare(CLONE_NEWNS) == 0 ? ::open("/proc/self/ns/mnt", O_RDONLY) : -1);
  if (!outside) return fail(system_error("copy", "the host's mounts"));

  ::umask(0);
  constexpr std::size_t most_open = 48;
  for (std::span rest(steps); !rest.empty();) {
    const auto batch = rest.first(std::min(most_open, rest.size()));
    rest = rest.subspan(batch.size());
    TENON_TRY(trees, copy_from_host(batch, outside, inside));
    for (std::size_t i = 0; i < batch.size(); ++i) TENON_CHECK(perform(batch[i], std::move(trees[i])));
  }
  control::send(supervisor_socket, {control::Kind::ready});
  return {};
}

}  // namespace
}  // namespace tenon::sandbox

int main() {
  const auto furnished = tenon::sandbox::furnish();
  if (furnished) return 0;
  const char* remark = errno == ENOSYS ? " (it takes Linux 5.12 or newer)" : "";
  std::ignore = tenon::write_all(STDERR_FILENO, furnished.error().message + remark, "stderr");
  return 1;
}
