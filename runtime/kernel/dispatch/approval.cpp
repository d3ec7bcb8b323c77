// The approval stage of the road, and the questions that it is made of.

#include "kernel/dispatch/dispatcher.hpp"

namespace tenon::runtime {

bool asks_by_rule(const std::optional<Json>& details, Asker asker) {
  const bool says = details && member(*details, "byRule").is_boolean();
  return says ? is_true(*details, "byRule") : asker == Asker::guard;
}

Result<Reply> Dispatcher::ask(CallState& call, const Json& question) {
  if (handles_.any_exclusive(call)) {
    return fail(Code::conflict,
                concat(call.label(), " cannot wait for an answer while a transaction is open"),
                "Ask before the transaction begins.");
  }
  const std::string text = dump(question);
  Result<Reply> answer = fail(Code::internal, "a caller took the question but gave no answer");
  const tenon_sink reply = detail::sink_into(answer);
  const bool is_approval = text_of(question, "type") == "approval";
  for (CallState* step = &call; step != nullptr; step = step->parent.get()) {
    if (is_approval && step->from != nullptr && step->from->confined)
      continue;  // It would approve its own call.
    if (step->outlet.ask({detail::to_abi(text)}, reply)) return answer;
  }
  return fail(Code::unavailable, "nobody is there to ask", "Run it at a terminal.");
}

Result<host::Approved> Dispatcher::approve(CallState& call, const host::Approval& approval, Asker asker) {
  const Frame& frame = *call.frame;
  if (frame.caller.assume_yes || (frame.typed && !approval.even_if_typed)) return {};
  // A handler may ask about more than its tool, such as a new host, so it must say that it does not.
  const bool for_the_tool =
      asker != Asker::handler || (approval.details && approval.details->contains("byRule"));
  if (call.entry->route->listed.decision == Decision::allow && for_the_tool &&
      !asks_by_rule(approval.details, asker))
    return {};
  if (approval.details && is_true(*approval.details, "probe"))
    return fail(Code::approval_required, concat(call.label(), " is not approved in advance"));
  Json question{{"type", "approval"},       {"kind", call.entry->kind()},
                {"name", call.entry->name}, {"module", call.entry->module->name},
                {"input", call.input},      {"reason", approval.reason}};
  question["call"] = call.id;
  question["askedBy"] = asks_by_rule(approval.details, asker) ? "rule"
                        : asker == Asker::handler             ? "handler"
                                                              : "declaration";
  const CallState* first = &call;
  while (first->parent && first->parent->frame->derivations == frame.derivations) first = first->parent.get();
  if (!approval.even_if_typed) question["coveredBy"] = first->id;
  if (approval.details) question["details"] = *approval.details;
  const auto answer = ask(call, question);
  if (call.should_stop()) return fail(call.why_stopped());
  if (!answer && answer.error().code == Code::unavailable) {
    const bool by_name = asker == Asker::declaration && call.entry->kind() == "tool";
    const auto setting =
        text_of(member(question, "details"), "setting", by_name ? "permissions.tools.allow" : "");
    return fail(Code::approval_required,
                concat(call.label(), " needs approval", approval.reason.empty() ? "" : ": ", approval.reason),
                concat("A person can approve it at a terminal, ", setting.empty() ? "" : "allow it under ",
                       setting, setting.empty() ? "" : ", ", "or start Tenon with --yes."));
  }
  TENON_CHECK(answer);
  if (is_true(answer->json, "approved")) return host::Approved{is_true(answer->json, "project")};
  const auto why = text_of(answer->json, "reason");
  return fail(Code::forbidden, concat(call.label(), " was not approved", why.empty() ? "" : ": ", why),
              "Do not repeat it unchanged.");
}

}  // namespace tenon::runtime
