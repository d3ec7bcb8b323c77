// What keeps user namespaces from this process, and the narrowest change that allows them.
#pragma once

#include <sys/prctl.h>

#include "common/environment.hpp"
#include "tenon/support/file.hpp"
#include "tenon/support/quoting.hpp"

namespace tenon::confinement {

inline bool kernel_setting_is(std::string_view name, std::string_view value) {
  return trim(read_file(concat("/proc/sys/", name)).value_or("")) == value;
}

/// As Ubuntu does from 24.04: only a program with a profile may use them.
inline bool apparmor_restricts_namespaces() {
  return kernel_setting_is("kernel/apparmor_restrict_unprivileged_userns", "1");
}

enum class Container : std::uint8_t { none, docker, podman, kubernetes };

inline Container this_container() {
  if (!environment_variable("KUBERNETES_SERVICE_HOST").empty()) return Container::kubernetes;
  if (::access("/run/.containerenv", F_OK) == 0) return Container::podman;
  return ::access("/.dockerenv", F_OK) == 0 ? Container::docker : Container::none;
}

inline bool has_seccomp_filter() {
  return ::prctl(PR_GET_SECCOMP) != 0;
}

/// Only the options that this one lacks. Empty outside a container.
inline std::string container_advice() {
  struct Obstacle {
    bool present;
    const char* docker;
    /// Podman's own filter lets namespaces be made.
    const char* podman;
    const char* kubernetes;
  };
  const Container container = this_container();
  const std::array obstacles{
      Obstacle{has_seccomp_filter(), "seccomp=unconfined", nullptr, "seccompProfile: {type: Unconfined}"},
      Obstacle{contains(read_file("/proc/self/attr/current").value_or(""), "(enforce)"),
               "apparmor=unconfined", "apparmor=unconfined", "appArmorProfile: {type: Unconfined}"},
      // The kernel gives no new /proc while a part of the old one is covered.
      Obstacle{contains(read_file("/proc/self/mountinfo").value_or(""), " /proc/sys "),
               "systempaths=unconfined", "unmask=ALL", "procMount: Unmasked"}};
  std::vector<std::string> options;
  for (const auto& [present, docker, podman, kubernetes] : obstacles) {
    const char* option = std::array<const char*, 4>{nullptr, docker, podman, kubernetes}.at(
        static_cast<std::size_t>(container));
    if (present && option != nullptr) options.emplace_back(option);
  }
  if (options.empty()) return {};
  if (container == Container::kubernetes)
    return concat("Give the pod `hostUsers: false`, and this container's securityContext `",
                  join(options, ", "), "`.");
  return concat("Start this container with `", container == Container::docker ? "docker" : "podman",
                " run --security-opt ", join(options, " --security-opt "), "`.");
}

/// `prefix` is where Tenon is installed.
inline std::string namespace_advice(const std::filesystem::path& prefix) {
  if (kernel_setting_is("user/max_user_namespaces", "0"))
    return "Allow them: `sudo sysctl user.max_user_namespaces=15000`.";
  if (kernel_setting_is("kernel/unprivileged_userns_clone", "0"))
    return "Allow them: `sudo sysctl kernel.unprivileged_userns_clone=1`.";
  if (std::string advice = container_advice(); !advice.empty()) return advice;
  if (apparmor_restricts_namespaces()) {
    return concat("AppArmor restricts them. Allow them to Tenon's sandbox helper alone: `sudo sh ",
                  shell_word((prefix / "share/tenon/apparmor/install").native()), "`.");
  }
  if (has_seccomp_filter())
    return "A seccomp filter of what started Tenon may forbid them, as systemd's RestrictNamespaces does. "
           "Lift that.";
  return "Start Tenon outside the chroot or the sandbox that forbids them.";
}

}  // namespace tenon::confinement
