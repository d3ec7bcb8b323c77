// What all confined processes have in common.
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

}  // namespace tenon::confinement
