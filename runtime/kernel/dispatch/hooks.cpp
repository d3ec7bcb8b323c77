// The guard and result stages of the road.

#include "kernel/dispatch/dispatcher.hpp"
#include "kernel/dispatch/rights.hpp"

namespace tenon::runtime {
namespace {

HookedCall hook_input(const CallState& call) {
  const Route& route = *call.entry->route;
  HookedCall input{std::string(call.entry->kind()),       std::string(call.entry->name),
                   std::string(call.entry->module->name), call.input,
                   is_true(route.descriptor, "readOnly"), route.needs_approval};
  if (route.descriptor.contains("twin")) input.twin = text_of(route.descriptor, "twin");
  return input;
}

/// A hook does not see the calls that it makes itself.
std::vector<const Hook*> hooks_for(const CallState& call, std::vector<const Hook*> hooks) {
  for (const CallState* above = call.parent.get(); above != nullptr; above = above->parent.get()) {
    std::erase_if(hooks, [&](const Hook* hook) { return hook->entry == above->entry; });
  }
  return hooks;
}

std::string hook_label(const Hook& hook) {
  return concat(hook.guard ? "the guard '" : "the result hook '", hook.entry->name, "' of module '",
                hook.entry->module->name, "'");
}

Error hook_failure(const Hook& hook, const Error& cause, const std::string& consequence) {
  return {cause.code == Code::timeout ? Code::timeout : Code::unavailable,
          concat(consequence, ": ", hook_label(hook), " failed: ", cause.message),
          cause.hint.empty() ? concat("Repair module '", hook.entry->module->name, "'.") : cause.hint};
}

}  // namespace

Result<Json> Dispatcher::run_hook(const Hook& hook, const CallPointer& call, const HookedCall& input) {
  TENON_CHECK(booter_.boot(*hook.entry->module));
  TENON_CHECK(route_of(*hook.entry));
  const auto outcome = std::make_shared<Result<Reply>>();
  Origin origin{.parent = call, .frame = unconfined(call->frame)};
  const auto running = open_call(origin, detail::sink_into(*outcome), nullptr);
  running->entry = hook.entry;
  running->from = call->from;
  running->deadline = Clock::now() + hook.timeout;
  // A result hook must also see the calls that were cancelled or ran out of time.
  if (hook.guard) follow_parent(*running);
  enrol(running);

  // On its own thread, so that the call is refused in time even if the hook never returns.
  detach([this, running, outcome, text = dump(encode(input))] {
    const tenon_request request{.size = sizeof(tenon_request), .input = {detail::to_abi(text)}};
    if (const auto invoked = invoke(running, request); !invoked) finish(running, invoked.error());
  });
  if (!running->outlet.wait(running->deadline)) {
    give_up(running);
    running->outlet.wait();
    return fail(Code::timeout, concat("it gave no answer in ", hook.timeout.count(), " ms"));
  }
  TENON_CHECK(*outcome);
  return std::move((*outcome)->json);
}

Result<Verdict> Dispatcher::run_guards(const CallPointer& call, const Route& route) {
  const auto guards = hooks_for(*call, route.guards);
  call->result_hooks = hooks_for(*call, route.result_hooks);
  std::vector<Module*> needed{call->entry->module};
  for (const Hook* hook : guards) needed.push_back(hook->entry->module);
  for (const Hook* hook : call->result_hooks) needed.push_back(hook->entry->module);
  booter_.boot(needed);
  TENON_CHECK(booter_.boot(*call->entry->module));

  const auto refused = concat(call->label(), " is refused");
  for (const Hook* hook : call->result_hooks) {
    const auto booted = hook->required ? booter_.boot(*hook->entry->module) : Result<>();
    if (!booted) return fail(hook_failure(*hook, booted.error(), refused));
  }
  Verdict strictest;
  const HookedCall input = hook_input(*call);
  for (const Hook* guard : guards) {
    auto verdict = run_hook(*guard, call, input).and_then(decode<Verdict>);
    if (call->should_stop()) return fail(call->why_stopped());
    if (!verdict) return fail(hook_failure(*guard, verdict.error(), refused));
    // A default's question must not stand for a rule's, which fewer may answer.
    const bool outranks = verdict->decision == Decision::ask && strictest.decision == Decision::ask &&
                          !asks_by_rule(strictest.details, Asker::guard) &&
                          asks_by_rule(verdict->details, Asker::guard);
    if (outranks || verdict->decision > strictest.decision) strictest = std::move(*verdict);
    if (strictest.decision != Decision::deny) continue;
    if (strictest.reason.empty()) strictest.reason = concat(refused, " by ", hook_label(*guard));
    break;
  }
  return strictest;
}

std::optional<Result<Json>> Dispatcher::run_result_hooks(const CallPointer& call, tenon_status status,
                                                         std::string_view outcome) {
  HookedCall input = hook_input(*call);
  input.status = status;
  (status < 0 ? input.error : input.result) = parse_json(outcome).value_or(Json());
  std::optional<Result<Json>> replacement;
  for (const Hook* hook : call->result_hooks) {
    auto amendment = run_hook(*hook, call, input).and_then([](Json answer) {
      return answer.is_null() ? Amendment{} : decode<Amendment>(std::move(answer));
    });
    if (!amendment && hook->required && status >= 0) {
      return fail(
          hook_failure(*hook, amendment.error(), concat(call->label(), " ran, but its result is withheld")));
    }
    if (!amendment) {
      log_.write(TENON_LOG_WARNING, "", hook_failure(*hook, amendment.error(), call->label()).message);
    } else if (amendment->result && status >= 0) {
      input.result = std::move(amendment->result);
      replacement = *input.result;
    }
  }
  return replacement;
}

}  // namespace tenon::runtime
