#include "contributions.hpp"

namespace tenon::policy {
namespace {

Result<Verdict> guard_patch(const HookedCall& hooked, Call& call) {
  if (is_true(hooked.input, "dryRun")) return Verdict{Decision::allow};
  const Json& rule = call.instance().setting("permissions.patchApply");
  TENON_TRY(decision, decode<Decision>(member(rule, "decision")));
  if (decision == Decision::deny) {
    const auto origin = call.instance().source_of("permissions.patchApply.decision").origin;
    return Verdict{decision, concat("patches are denied by permissions.patchApply (", origin, ')'),
                   "Show the patch to the user, who can apply it or change that setting."};
  }
  const bool by_rule =
      call.instance().source_of("permissions.patchApply.decision").origin != SettingSource().origin;
  return Verdict{.decision = decision,
                 .reason = "it applies a patch",
                 .details = Json::object({{"preview", member(hooked.input, "patch")},
                                          {"risk", member(rule, "risk")},
                                          {"undoable", !by_rule},
                                          {"byRule", by_rule},
                                          {"setting", "permissions.patchApply.decision"},
                                          {"defaultAnswer", member(rule, "defaultAnswer")}})};
}

}  // namespace

void add_patch_guard(Module& module) {
  module.guard("patch rule", {.names = {"apply_patch"}}, guard_patch);
}

}  // namespace tenon::policy
