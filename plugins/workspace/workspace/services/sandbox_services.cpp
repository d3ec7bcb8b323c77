#include "services/services.hpp"
#include "sessions.hpp"

namespace tenon::workspace {
namespace {

Result<MountPlan> give_mounts(const MountQuery& query, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  return current->mounts(query, call);
}

Result<> open_gate(const Attending& input, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  if (input.process != ::getpid())
    return fail(Code::forbidden, "a gate takes only descriptors of the host's own process",
                "Use sandbox.run.");
  Descriptor listener(::fcntl(input.listener, F_DUPFD_CLOEXEC, 0));
  Descriptor alarm(::fcntl(input.alarm, F_DUPFD_CLOEXEC, 0));
  if (!listener || !alarm) return fail(system_error("copy", "the gate's descriptors"));
  return current->attend(input.sandbox, std::move(listener), std::move(alarm), input.shown);
}

Result<Held> decide_on_held_changes(const Consulting& input, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  const auto gate = current->gate_of(input.sandbox);
  if (!gate) return Held();
  if (input.asked) gate->answer(input.approved, *input.asked);
  if (input.asked) return Held();
  if (input.ended) return gate->leftover();
  const auto obstacle = gate->obstacle();
  if (!obstacle || obstacle->held.change) return obstacle.value_or(Obstacle()).held;
  if (const auto overcome = current->overcome(*obstacle, call); !overcome) {
    gate->release(Leave::refused, overcome.error());
  } else {
    gate->release(obstacle->first_change ? Leave::unasked : Leave::granted);
  }
  return Held();
}

Result<std::vector<Reversal>> settle_sandbox(const Settling& input, Call& call) {
  TENON_TRY(current, input.session ? Sessions::named(call, *input.session) : Sessions::of(call));
  auto refusals = current->settle(input);
  for (Reversal& refusal : refusals) {
    if (!refusal.path.empty()) refusal.hint = hint_for(call, refusal.path, refusal.hint);
  }
  if (const auto saved = Sessions::save_if_default(call, *current); !saved)
    call.log_warning(saved.error().message);
  return refusals;
}

}  // namespace

void add_sandbox_services(Module& module) {
  module.service(mounts, give_mounts);
  module.service(attend, open_gate);
  module.service(consult, decide_on_held_changes);
  module.service(settle, settle_sandbox);
}

}  // namespace tenon::workspace
