// What `tenon doctor` says of the sandbox.
#include "common/hardening.hpp"
#include "contributions.hpp"
#include "execution.hpp"
#include "tenon/contracts/doctor.hpp"

namespace tenon::sandbox {
namespace {

using doctor::Finding;
using doctor::Health;

/// Without the workspace's mounts, so that the answer is the same in any folder.
Result<> try_a_sandbox(Call& call) {
  TENON_TRY(sandbox, Sandbox::start(call.instance(), {.folder = "/", .isolated = true}));
  std::string printed;
  const Job job{.command = "tenon --version",
                .timeout_ms = 10000,
                .options = as_agent(),
                .on_output = [&](Stream, std::string_view bytes) { return !printed.append(bytes).empty(); }};
  TENON_TRY(ending, sandbox->execute(call, job));
  if (ending.status == 0) return {};
  return fail(Code::unavailable, concat("a trial command failed in the sandbox: ", trim(printed)),
              "Install Tenon again, in a place where programs may be run.");
}

Result<std::vector<Finding>> check_sandbox(const Nothing& /*input*/, Call& call) {
  const Settings& settings = call.state<Settings>();
  if (const auto tried = try_a_sandbox(call); !tried) {
    return std::vector<Finding>{{Health::failed, tried.error().message, tried.error().hint}};
  }
  if (settings.run_unconfined) {
    return std::vector<Finding>{
        {Health::warning,
         concat("commands run unconfined (", call.instance().source_of("sandbox.runUnconfined").origin,
                "). Not enforced: read-only and hidden paths, the privacy of the home folder and /tmp, the "
                "ban on "
                "the network, the system call filter and the refusal of staff verbs. Virtual files are "
                "absent, and "
                "the limits can be evaded"),
         "Remove the setting sandbox.runUnconfined."}};
  }
  std::vector<Finding> findings{{Health::ok, concat("bubblewrap confines commands, ",
                                                    settings.network ? "with" : "without", " the network")}};
  if (settings.network && !confinement::kernel_scopes_abstract_sockets()) {
    findings.push_back({Health::warning,
                        "not enforced: commands can reach this machine's abstract sockets, such as X11's",
                        "Use Linux 6.12 or newer with Landlock, or switch sandbox.network off."});
  }
  return findings;
}

}  // namespace

void add_doctor_check(Module& module) {
  module.contribute("doctorCheck", "sandbox", check_sandbox);
}

}  // namespace tenon::sandbox
