// Choosing a bubblewrap, and telling why it cannot confine. `prefix` is where Tenon is installed.
#pragma once

#include "common/confinement.hpp"
#include "common/namespace_advice.hpp"

namespace tenon::confinement {

inline constexpr std::string_view install_advice =
    "Install bubblewrap 0.8 or newer (`apt install bubblewrap`, `dnf install bubblewrap`).";

/// The copies that Tenon's AppArmor profile names. Only root can replace them.
inline constexpr std::array profiled_bubblewraps{"/usr/libexec/tenon/bwrap",
                                                 "/usr/local/libexec/tenon/bwrap"};
/// The packages have it, and a build from the source does not.
inline constexpr std::string_view carried_bubblewrap = "libexec/tenon/bwrap";

/// --size is the newest option that Tenon uses. To ask the program would take longer than to read it.
inline bool is_new_enough(const std::string& bubblewrap) {
  return contains(read_file(bubblewrap).value_or(""), "--size");
}

/// The system's, which gets its security updates, unless only Tenon's own can do the work. `path` and
/// `writable` are as for find_trusted().
inline std::optional<std::string> find_bubblewrap(const std::filesystem::path& prefix, std::string_view path,
                                                  const std::vector<std::string>& writable) {
  for (const char* profiled : profiled_bubblewraps) {
    if (::access(profiled, X_OK) == 0 && apparmor_restricts_namespaces()) return profiled;
  }
  auto found = find_trusted("bwrap", path, writable);
  std::string carried = prefix / carried_bubblewrap;
  if (::access(carried.c_str(), X_OK) == 0 && !(found && is_new_enough(*found))) return carried;
  return found;
}

/// By what bubblewrap `said`.
inline bool lacks_namespaces(std::string_view said) {
  return std::ranges::any_of(
      std::array{"new namespace", "uid map", "RTM_NEW", "mount proc", "make / slave", "pivot_root"},
      [&](const char* part) { return contains(said, part); });
}

/// The cause and the fix, where what bubblewrap `said` shows that this system cannot confine.
inline std::optional<Error> diagnose(std::string_view said, const std::filesystem::path& prefix) {
  if (lacks_namespaces(said)) {
    return Error{Code::unavailable, concat("user namespaces are not available (", said, ')'),
                 namespace_advice(prefix)};
  }
  if (!contains(said, "Unknown option")) return std::nullopt;
  return Error{Code::unavailable, concat("bubblewrap is too old (", said, ')'), std::string(install_advice)};
}

/// A trial takes as long as a worker's start, so it is made once, and only where something may stand in the
/// way.
inline bool is_denied_namespaces(const std::string& bubblewrap) {
  static const bool denied = [&] {
    const bool is_nested = !contains(read_file("/proc/self/uid_map").value_or(""), " 4294967295");
    const bool in_doubt = is_nested || has_seccomp_filter() || this_container() != Container::none ||
                          kernel_setting_is("user/max_user_namespaces", "0") ||
                          kernel_setting_is("kernel/unprivileged_userns_clone", "0") ||
                          (apparmor_restricts_namespaces() && !has(profiled_bubblewraps, bubblewrap));
    if (!in_doubt) return false;
    std::vector<std::string> words = isolation_options(false);
    words.insert(words.begin(), bubblewrap);
    words.insert(words.end(), {"--ro-bind", "/", "/", "--proc", "/proc", bubblewrap, "--version"});
    const auto tried = run_process({.arguments = std::move(words)}, {.timeout = std::chrono::seconds(10)});
    return tried && lacks_namespaces(tried->err);
  }();
  return denied;
}

}  // namespace tenon::confinement
