#include "services/services.hpp"
#include "sessions.hpp"

namespace tenon::workspace {
namespace {

Result<MountPlan> give_mounts(const MountQuery& query, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  return current->mounts(query, call);
}

Result<std::vector<Reversal>> settle_sandbox(const Settling& input, Call& call) {
  TENON_TRY(current, input.session ? Sessions::named(call, *input.session) : Sessions::of(call));
  TENON_TRY(reversals, current->settle(input));
  for (Reversal& reversal : reversals) reversal.hint = hint_for(call, reversal.path, reversal.hint);
  if (const auto saved = Sessions::save_if_default(call, *current); !saved)
    call.log_warning(saved.error().message);
  return reversals;
}

}  // namespace

void add_sandbox_services(Module& module) {
  module.service(mounts, give_mounts);
  module.service(settle, settle_sandbox);
}

}  // namespace tenon::workspace
