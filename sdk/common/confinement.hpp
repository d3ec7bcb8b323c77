// Starting a process under bubblewrap, and telling why that failed.
#pragma once

#include "tenon/support/paths.hpp"
#include "tenon/support/process.hpp"

namespace tenon::confinement {

inline constexpr std::array<std::string_view, 11> system_folders{
    "/usr",   "/etc",   "/opt",    "/bin",       "/sbin",     "/lib",
    "/lib32", "/lib64", "/libx32", "/nix/store", "/gnu/store"};
inline constexpr std::string_view system_path = "/usr/local/bin:/usr/bin:/bin:/run/current-system/sw/bin";

/// Root may write these without any capability, and they belong to the whole machine. bubblewrap covers a few
/// others.
inline constexpr std::array kernel_controls{
    "/proc/sys",    "/proc/fs",   "/proc/acpi",          "/proc/scsi",          "/proc/asound",
    "/proc/driver", "/proc/mtrr", "/proc/dynamic_debug", "/proc/latency_stats", "/proc/pressure"};

/// The compiled seccomp filter, from the folder where Tenon is installed.
inline constexpr std::string_view filter_file = "lib/tenon/seccomp/confined.bpf";
/// It refuses Unix sockets too, since without a gate nothing could tell a program's own from the user's.
inline constexpr std::string_view ungated_filter_file = "lib/tenon/seccomp/ungated.bpf";

inline constexpr std::string_view install_advice =
    "Install bubblewrap 0.8 or newer (`apt install bubblewrap`, `dnf install bubblewrap`).";

/// A program in the system's folders or in `path`, never reached through one of `writable`.
inline std::optional<std::string> find_trusted(std::string_view name, std::string_view path,
                                               const std::vector<std::string>& writable) {
  const std::string folders = concat(system_path, ':', path);
  for (const auto folder : split(folders, ':')) {
    const auto found = find_program(name, folder);
    if (auto real = found ? resolve_outside(*found, writable) : std::nullopt) return real;
  }
  return std::nullopt;
}

/// The options that take namespaces and privileges away. The program becomes the namespace's first process.
/// Without `filter_descriptor`, it must load the seccomp filter itself.
inline std::vector<std::string> isolation_options(bool network, std::optional<int> filter_descriptor = {}) {
  // No --die-with-parent: it follows the thread that spawned. A supervisor watches its channel instead.
  std::vector<std::string> words{"--unshare-all", "--unshare-user", "--as-pid-1",
                                 "--new-session", "--cap-drop",     "ALL"};
  if (filter_descriptor) words.insert(words.end(), {"--seccomp", std::to_string(*filter_descriptor)});
  if (network) words.emplace_back("--share-net");
  return words;
}

inline bool kernel_setting_is(std::string_view name, std::string_view value) {
  return trim(read_file(concat("/proc/sys/", name)).value_or("")) == value;
}

inline std::string_view namespace_advice() {
  if (kernel_setting_is("user/max_user_namespaces", "0")) {
    return "Allow them: `sudo sysctl user.max_user_namespaces=15000`.";
  }
  if (kernel_setting_is("kernel/unprivileged_userns_clone", "0")) {
    return "Allow them: `sudo sysctl kernel.unprivileged_userns_clone=1`.";
  }
  if (kernel_setting_is("kernel/apparmor_restrict_unprivileged_userns", "1")) {
    return "AppArmor restricts them: load a profile that grants bwrap `userns`, or "
           "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`.";
  }
  return "Allow them. In a container that takes `--security-opt seccomp=unconfined --security-opt "
         "apparmor=unconfined --security-opt systempaths=unconfined`.";
}

/// The cause and the fix, where what bubblewrap `said` shows that this system cannot confine.
inline std::optional<Error> diagnose(std::string_view said) {
  const auto mentions = [&](const char* part) { return contains(said, part); };
  if (std::ranges::any_of(
          std::array{"new namespace", "uid map", "RTM_NEW", "mount proc", "make / slave", "pivot_root"},
          mentions)) {
    return Error{Code::unavailable, concat("user namespaces are not available (", said, ')'),
                 std::string(namespace_advice())};
  }
  if (!mentions("Unknown option")) return std::nullopt;
  return Error{Code::unavailable, concat("bubblewrap is too old (", said, ')'), std::string(install_advice)};
}

}  // namespace tenon::confinement
