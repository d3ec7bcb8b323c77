// Confining a process with Landlock and seccomp. The host makes the rules, and the process submits to them.
#pragma once

#include <linux/capability.h>
#include <linux/landlock.h>

#include <map>

#include "common/hardening.hpp"
#include "common/seccomp_filter.hpp"
#include "tenon/contracts/landlock.hpp"
#include "tenon/support/paths.hpp"

namespace tenon::landlock {

/// Before Linux 6.12, Landlock lets a process signal all the user's others.
inline bool is_strict_enough() {
  return confinement::kernel_scopes_abstract_sockets();
}

/// From the folder where Tenon is installed: the program that confines another, and the seccomp filters.
inline constexpr std::string_view launcher_file = "libexec/tenon/tenon-landlock";
inline constexpr std::string_view brokered_filter_file = "lib/tenon/seccomp/landlock-brokered.bpf";
inline constexpr std::string_view network_filter_file = "lib/tenon/seccomp/landlock-network.bpf";
inline constexpr std::string_view ungated_filter_file = "lib/tenon/seccomp/landlock-ungated.bpf";

enum class Sight : std::uint8_t { hidden, read, write };

/// By absolute paths without links.
class Sights {
 public:
  Sights() = default;
  explicit Sights(const View& view) {
    for (const auto& path : view.writable) entries_[path] = Sight::write;
    for (const auto& path : view.readable) entries_[path] = Sight::read;
    for (const auto& path : view.hidden) entries_[path] = Sight::hidden;
  }

  /// `path` stands for what it leads to.
  void set(const std::filesystem::path& path, Sight sight) {
    std::error_code fault;
    const auto real = std::filesystem::weakly_canonical(path, fault);
    if (!fault || sight == Sight::hidden)
      entries_[((fault ? path : real) / "").lexically_normal().parent_path()] = sight;
  }

  /// Of /dev only the harmless devices, and nothing of other processes.
  void set_devices() {
    for (const char* folder : {"/dev", "/proc"}) entries_[folder] = Sight::hidden;
    for (const char* device : {"/dev/null", "/dev/zero"}) entries_[device] = Sight::write;
    for (const char* path : {"/dev/random", "/dev/urandom", "/proc/cpuinfo", "/proc/loadavg", "/proc/meminfo",
                             "/proc/stat", "/proc/uptime", "/proc/version"})
      entries_[path] = Sight::read;
  }

  Sight of(std::string_view path) const {
    while (true) {
      if (const auto found = entries_.find(path); found != entries_.end()) return found->second;
      if (path.size() <= 1 || !path.starts_with('/')) return Sight::hidden;
      path = path.substr(0, std::max<std::size_t>(1, path.rfind('/')));
    }
  }

  View view() const {
    View view;
    for (const auto& [path, sight] : entries_)
      (sight == Sight::write  ? view.writable
       : sight == Sight::read ? view.readable
                              : view.hidden)
          .push_back(path);
    return view;
  }

  /// A Landlock ruleset that gives no more than these. It also keeps signals and abstract sockets inside, and
  /// without `network` lets the process itself neither bind nor connect a port.
  Result<Descriptor> ruleset(bool network) const {
    constexpr std::uint64_t both = 3;
    // struct landlock_ruleset_attr, as of ABI 6.
    const std::array<std::uint64_t, 3> handled{all_rights, network ? 0 : both, both};
    Descriptor rules(
        static_cast<int>(::syscall(SYS_landlock_create_ruleset, handled.data(), sizeof handled, 0)));
    if (!rules) return fail(system_error("create", "a Landlock ruleset"));
    for (const auto& [path, sight] : entries_) {
      for (const Sight wanted : {Sight::read, Sight::write}) {
        if (sight >= wanted) grant(rules, path, wanted);
      }
    }
    return rules;
  }

 private:
  // Those that are newer than some systems' headers.
  static constexpr std::uint64_t truncating = 1U << 14U;
  static constexpr std::uint64_t controlling_devices = 1U << 15U;
  static constexpr std::uint64_t all_rights = (controlling_devices << 1U) - 1;

  /// Landlock cannot take a right away below a folder that has it. So a folder with an exception in it is not
  /// granted, but each of its other entries. What cannot be granted stays closed.
  void grant(const Descriptor& rules, const std::string& path, Sight wanted) const {
    const Descriptor file(::open(path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
    struct stat status{};
    if (::fstat(file.get(), &status) != 0 || S_ISLNK(status.st_mode)) return;
    const auto is_exception = [&](const auto& entry) {
      return entry.second < wanted && lies_in(entry.first, path);
    };
    if (std::ranges::any_of(entries_, is_exception)) {
      std::error_code fault;
      for (std::filesystem::directory_iterator it(path, fault), end; !fault && it != end;
           it.increment(fault)) {
        if (!entries_.contains(it->path().native())) grant(rules, it->path(), wanted);
      }
      return;
    }
    constexpr std::uint64_t reading = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE;
    constexpr std::uint64_t for_files = reading | LANDLOCK_ACCESS_FS_WRITE_FILE | truncating;
    constexpr std::uint64_t never =
        LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK | controlling_devices;
    const std::uint64_t rights =
        wanted == Sight::write ? all_rights & ~never : reading | LANDLOCK_ACCESS_FS_READ_DIR;
    const landlock_path_beneath_attr rule{S_ISDIR(status.st_mode) ? rights : rights & for_files, file.get()};
    ::syscall(SYS_landlock_add_rule, rules.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
  }

  std::map<std::string, Sight, std::less<>> entries_;
};

/// A new folder in place of a private /tmp. It lies in the host's `cache`, which no confined process sees.
inline Result<std::string> make_scratch(const std::filesystem::path& cache) {
  std::error_code fault;
  std::filesystem::create_directories(cache / "scratch", fault);
  std::string folder = std::filesystem::weakly_canonical(cache / "scratch/XXXXXX", fault);
  if (::mkdtemp(folder.data()) == nullptr) return fail(system_error("create a folder in", cache.native()));
  return folder;
}

/// Binds this process, which must have one thread, and all that it starts. It closes both descriptors.
inline Result<> submit_to(Descriptor ruleset, Descriptor filter) {
  // RLIMIT_NPROC counts all the user's tasks, so it is a backstop only above those that exist.
  constexpr std::uint64_t most_new_tasks = 8192;
  if (const auto tasks = confinement::figure(read_file("/proc/loadavg").value_or(""), "/"))
    confinement::lower_limit(RLIMIT_NPROC, tasks + most_new_tasks);
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  const std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> no_capabilities{};
  if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      ::syscall(SYS_capset, &header, no_capabilities.data()) != 0 ||
      ::syscall(SYS_landlock_restrict_self, ruleset.get(), 0) != 0)
    return fail(system_error("submit to", "Landlock's rules"));
  ::lseek(filter.get(), 0, SEEK_SET);
  TENON_TRY(program, read_all(filter.get(), "the system call filter"));
  if (confinement::load_filter(std::move(program)) != 0)
    return fail(system_error("load", "the system call filter"));
  return {};
}

}  // namespace tenon::landlock
