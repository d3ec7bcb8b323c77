// For a module that starts an agent run within a call of its own.
#pragma once

#include "tenon/contracts/agent.hpp"
#include "tenon/contracts/host.hpp"

namespace tenon::agent {

/// As Request::on_question: puts the run's approvals to the caller of `link`. With nobody there, the run
/// parks.
inline std::optional<Result<Reply>> relay_approval(const Link& link, const Json& question) {
  if (text_of(question, "type") != "runApproval") return std::nullopt;
  TENON_TRY(wanted, decode<Approval>(question));
  if (wanted.kind == question_kind) return fail(Code::unavailable, "nobody is there to ask");
  const auto given =
      link.use(host::approve, {concat("the agent wants to call ", wanted.name, " with ", dump(wanted.input),
                                      wanted.reason.empty() ? "" : ": ", wanted.reason),
                               wanted.details, true});
  if (given || given.error().code == Code::forbidden)
    return Reply{encode(Decision{.approved = given.has_value()})};
  return fail(Code::unavailable, given.error().message);
}

/// What a person does about a parked run. Of any other, its own hint.
inline std::string hint_of(const Outcome& outcome) {
  if (!outcome.approval) return outcome.hint.value_or("");
  return outcome.approval_kind == question_kind
             ? concat("Answer with `tenon approval answer ", *outcome.approval, " TEXT`.")
             : concat("Decide with `tenon approval approve ", *outcome.approval, "`.");
}

}  // namespace tenon::agent
