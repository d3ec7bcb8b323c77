#include "attendance.hpp"
#include "question.hpp"
#include "verbs.hpp"

namespace tenon::runs {
namespace {

struct DecisionInput {
  std::string id;
  bool resume = true;
  static constexpr auto fields = tenon::fields(
      field("id", &DecisionInput::id, "The approval, or the start of its id").positional().not_empty(),
      field("resume", &DecisionInput::resume, "Goes on with the run; on by default"));
};

struct ApproveInput : DecisionInput {
  bool always = false;
  bool turns_auto = false;
  bool for_project = false;
  std::string reason;
  static constexpr auto fields = std::tuple_cat(
      DecisionInput::fields,
      tenon::fields(field("always", &ApproveInput::always, "Also the like of it, for the rest of the thread"),
                    field("auto", &ApproveInput::turns_auto,
                          "Also all that an undo can take back, for the rest of the thread"),
                    field("project", &ApproveInput::for_project, "For a host: from now on in this project"),
                    field("reason", &ApproveInput::reason, "A note for the model").defaulted()));
};

struct RejectInput : DecisionInput {
  std::string reason;
  static constexpr auto fields =
      std::tuple_cat(DecisionInput::fields,
                     tenon::fields(field("reason", &RejectInput::reason, "For the model").defaulted()));
};

struct AnswerInput : DecisionInput {
  std::string text;
  static constexpr auto fields = std::tuple_cat(
      DecisionInput::fields,
      tenon::fields(field("text", &AnswerInput::text, "For the model").positional().not_empty()));
};

/// An answer must not approve a call by mistake.
Result<> check_is_question(const Call& call, const std::string& id) {
  TENON_TRY(waiting, call.use(agent::approvals, {true, std::numeric_limits<std::int32_t>::max()}));
  for (const auto& it : waiting.approvals) {
    if (it.id.starts_with(id) && it.kind != agent::question_kind)
      return fail(Code::validation, concat(it.id, " is no question, but a call that waits"),
                  "Approve or reject it.");
  }
  return {};
}

std::string waiting_text(const std::vector<agent::Approval>& approvals) {
  std::string text;
  for (const auto& it : approvals)
    text += concat(text.empty() ? "" : "\n", it.id, ", of run ", it.run, ", until ", it.expires, '\n',
                   approval_text(it, false));
  return text.empty() ? "No approval waits.\n" : text;
}

Result<> decide_and_resume(Call& call, const agent::Decision& decision, bool resume) {
  TENON_TRY(approval, call.use(agent::decide, decision));
  TENON_TRY(found, call.use(agent::read_service, {approval.run, std::numeric_limits<std::int64_t>::max()}));
  const auto said = concat("Approval ", approval.id, " is ", name_of(approval.status), '.');
  call.emit({{"type", "approvalDecided"},
             {"runId", approval.run},
             {"approvalId", approval.id},
             {"approved", decision.approved},
             {"message", said}});
  // One that is running waits at its own prompt.
  if (!resume || found.status == agent::Status::running) return {};
  auto outcome = attend_whole(call, agent::resume.name, encode(agent::Resuming{approval.run}));
  if (outcome) return {};
  outcome.error().hint += concat(" The decision is kept: go on with `history resume ", approval.run, "`.");
  return fail(outcome.error());
}

}  // namespace

void add_approval_verbs(Module& module) {
  module
      .verb("approval list", "List the calls that wait for a decision",
            [](const agent::Listing& wanted, Call& call) -> Result<std::vector<agent::Approval>> {
              TENON_TRY(found, call.use(agent::approvals, wanted));
              return std::move(found.approvals);
            })
      .read_only()
      .render(waiting_text);
  module
      .verb("approval approve", "Allow a call that waits, and go on with its run",
            [](const ApproveInput& input, Call& call) {
              return decide_and_resume(
                  call, {input.id, true, input.always, input.reason, input.turns_auto, input.for_project},
                  input.resume);
            })
      .output(Output::events);
  module
      .verb("approval answer", "Answer an agent's question, and go on with its run",
            [](const AnswerInput& input, Call& call) -> Result<> {
              TENON_CHECK(check_is_question(call, input.id));
              return decide_and_resume(call, {input.id, true, false, input.text}, input.resume);
            })
      .output(Output::events);
  module
      .verb("approval reject", "Refuse a call that waits, and go on with its run",
            [](const RejectInput& input, Call& call) {
              return decide_and_resume(call, {input.id, false, false, input.reason}, input.resume);
            })
      .output(Output::events);
}

}  // namespace tenon::runs
