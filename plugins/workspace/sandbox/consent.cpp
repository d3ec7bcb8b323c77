#include "consent.hpp"

#include "settings.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/contracts/policy.hpp"

namespace tenon::sandbox {

Result<> require_consent(Call& call, Job& job) {
  TENON_TRY(course, call.use(policy::course, {job.command}));
  const Json details{{"always", course.kinds}, {"byRule", false}, {"setting", "permissions.shell.allow"}};
  job.ask = [&call, details](const workspace::Held& held) {
    Json said = details;
    said.update({{"changes", *held.change}, {"undoable", held.undoable}});
    return call.use(host::approve, {concat("it is about to change ", *held.change), std::move(said)});
  };
  // With a yes in advance nothing needs to wait, not even a process that the command leaves running.
  if (!course.by_effect || call.use(host::approve, {"", Json{{"probe", true}, {"byRule", false}}})) return {};
  const Settings& settings = call.state<Settings>();
  job.asks = !settings.network && !settings.run_unconfined;
  if (job.asks) return {};
  TENON_TRY(ruling, call.use(policy::judge_command, {job.command}));
  if (ruling.decision == Decision::allow) return {};
  return call.use(host::approve, {concat(ruling.reason, settings.network ? ", and it can reach the network"
                                                                         : ", and there is no sandbox"),
                                  details});
}

}  // namespace tenon::sandbox
