// A tool's change before it is made, so that the same code can show it to whoever is asked.
#pragma once

#include "common/fail_before_asking.hpp"
#include "tenon/contracts/agent.hpp"
#include "tools/tools.hpp"

namespace tenon::files {

struct Plan {
  workspace::Operation operation;
  std::string bytes;
};

inline Result<workspace::Changed> carry_out(const Plan& plan, Call& call, std::optional<Handle> lock = {}) {
  TENON_TRY(changed, workspace::apply(call, {.operations = {plan.operation}, .lock = lock}, plan.bytes));
  return changed.at(0);
}

/// `make_plan` gives a Plan, or something derived from one.
template <class Input, class Planned>
void add_preview(Module& module, std::string tool, Result<Planned> (*make_plan)(const Input&, Call&)) {
  const auto show = [make_plan](const Input& input, Call& call) -> Result<std::string> {
    TENON_TRY(plan, make_plan(input, call));
    TENON_TRY(reply, call.call({.kind = "service",
                                .name = std::string(workspace::preview.name),
                                .input = encode(workspace::Change{{plan.operation}}),
                                .bytes = plan.bytes}));
    return std::string(text_of(reply.json, "text"));
  };
  fail_before_asking<Input>(module, tool, [make_plan](const Input& input, Call& call) -> Result<> {
    TENON_TRY(plan, make_plan(input, call));
    // Another call may have changed the file by now, and the tool will read it again.
    plan.operation.expect.reset();
    TENON_CHECK(workspace::apply(call, {.operations = {plan.operation}, .dry_run = true}, plan.bytes));
    return {};
  });
  module.contribute(std::string(agent::preview_kind), std::move(tool), show);
}

}  // namespace tenon::files
