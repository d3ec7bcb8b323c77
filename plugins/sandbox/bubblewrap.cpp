#include "bubblewrap.hpp"

#include "tenon/support/process.hpp"
#include "view/environment.hpp"
#include "view/paths.hpp"
#include "view/system.hpp"

namespace tenon::sandbox {
namespace {

constexpr std::string_view install_advice =
    "Install bubblewrap 0.8 or newer (`apt install bubblewrap`, `dnf install bubblewrap`).";

Error no_sandbox(std::string_view cause, std::string_view fix) {
  return {Code::unavailable, concat("cannot start the sandbox: ", cause),
          concat(fix,
                 " To run commands with no protection at all, set sandbox.runUnconfined to true in your "
                 "own settings.")};
}

bool kernel_setting_is(std::string_view name, std::string_view value) {
  return trim(read_file(concat("/proc/sys/", name)).value_or("")) == value;
}

std::string_view namespace_advice() {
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

}  // namespace

std::optional<std::string> find_trusted(std::string_view name, const std::vector<std::string>& writable) {
  const std::string folders = concat(system_path, ':', variable("PATH"));
  for (const auto folder : split(folders, ':')) {
    const auto found = find_program(name, folder);
    if (auto real = found ? resolve_outside(*found, writable) : std::nullopt) return real;
  }
  return std::nullopt;
}

Result<std::string> find_bubblewrap(const Settings& settings, const std::vector<std::string>& writable) {
  if (!settings.bubblewrap) {
    if (auto found = find_trusted("bwrap", writable)) return *found;
    return fail(no_sandbox("bubblewrap (bwrap) is not installed", install_advice));
  }
  const std::string& named = *settings.bubblewrap;
  if (auto real = resolve_outside(named, writable)) return *real;
  if (!resolve_outside(named, {})) {
    return fail(
        no_sandbox(concat("sandbox.bubblewrap names ", named, ", which is not an absolute path to a file"),
                   concat("Correct or remove that setting. ", install_advice)));
  }
  return fail(no_sandbox(concat("sandbox.bubblewrap names ", named, ", which the agent could replace"),
                         "Keep it outside the project."));
}

std::vector<std::string> isolation_options(const Settings& settings, int filter_descriptor) {
  // No --die-with-parent: it follows the thread that spawned. The supervisor watches its channel instead.
  std::vector<std::string> words{"--unshare-all", "--unshare-user",
                                 "--as-pid-1",    "--new-session",
                                 "--cap-drop",    "ALL",
                                 "--seccomp",     std::to_string(filter_descriptor)};
  if (settings.network) words.emplace_back("--share-net");
  return words;
}

Error diagnose(std::string_view printed) {
  const std::string_view said = trim(printed);
  const auto mentions = [&](const char* part) { return contains(said, part); };
  if (std::ranges::any_of(
          std::array{"new namespace", "uid map", "RTM_NEW", "mount proc", "make / slave", "pivot_root"},
          mentions)) {
    return no_sandbox(concat("user namespaces are not available (", said, ')'), namespace_advice());
  }
  if (mentions("Unknown option"))
    return no_sandbox(concat("bubblewrap is too old (", said, ')'), install_advice);
  return {Code::unavailable,
          concat("cannot start the sandbox: ", said.empty() ? "it ended without a word" : said),
          "Try again, and run `tenon doctor` if it keeps failing."};
}

}  // namespace tenon::sandbox
