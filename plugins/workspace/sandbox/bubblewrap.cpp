#include "bubblewrap.hpp"

#include "common/bubblewrap.hpp"
#include "view/environment.hpp"
#include "view/paths.hpp"
#include "view/system.hpp"

namespace tenon::sandbox {
namespace {

using confinement::install_advice;

Error no_sandbox(std::string_view cause, std::string_view fix) {
  return {Code::unavailable, concat("cannot start the sandbox: ", cause),
          concat(fix,
                 " To run commands with no protection at all, set sandbox.runUnconfined to true in your "
                 "own settings.")};
}

}  // namespace

std::optional<std::string> find_trusted(std::string_view name, const std::vector<std::string>& writable) {
  return confinement::find_trusted(name, variable("PATH"), writable);
}

std::optional<std::string> usual_bubblewrap(const Instance& instance, const Settings& settings) {
  const auto prefix = instance.host_folder("prefix");
  auto found =
      settings.bubblewrap ? std::nullopt : confinement::find_bubblewrap(prefix, "", {instance.root()});
  const bool is_usual =
      found && (*found == "/usr/bin/bwrap" || has(confinement::profiled_bubblewraps, *found) ||
                *found == (prefix / confinement::carried_bubblewrap).native());
  return is_usual ? found : std::nullopt;
}

Result<std::string> find_bubblewrap(const Instance& instance, const Settings& settings,
                                    const std::vector<std::string>& writable) {
  if (!settings.bubblewrap) {
    if (auto found = confinement::find_bubblewrap(instance.host_folder("prefix"), variable("PATH"), writable))
      return *found;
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

Error diagnose(std::string_view printed, const std::string& prefix) {
  const std::string_view said = trim(printed);
  if (const auto known = confinement::diagnose(said, prefix)) return no_sandbox(known->message, known->hint);
  if (contains(said, "seccomp listener")) {
    return no_sandbox(said,
                      "A process can have only one, so run Tenon outside the program or container that has "
                      "taken it. Under WSL 2, that is the mirrored networking mode.");
  }
  return {Code::unavailable,
          concat("cannot start the sandbox: ", said.empty() ? "it ended without a word" : said),
          "Try again, and run `tenon doctor` if it keeps failing."};
}

}  // namespace tenon::sandbox
