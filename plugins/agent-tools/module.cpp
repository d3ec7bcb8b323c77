// Each named agent that is served is a tool, which runs it.
#include "tenon/contracts/agent.hpp"
#include "tenon/tenon.hpp"

namespace tenon::agent {
namespace {

struct Job {
  std::string task;
  static constexpr auto fields = tenon::fields(
      field("task", &Job::task, "All that it needs: it sees nothing of your conversation").not_empty());
};

struct Report {
  std::string run;
  Status status = Status::failed;
  std::string text;
  std::optional<std::string> reason;
  static constexpr auto fields = tenon::fields(field("runId", &Report::run), field("status", &Report::status),
                                               field("text", &Report::text, "Its answer"),
                                               field("reason", &Report::reason, "Why it is not completed"));
};

/// Puts the run's approval to this call's own caller. With nobody there, the run is parked.
Result<Reply> relay_approval(const Approval& wanted, const Call& call) {
  if (wanted.kind == question_kind) return fail(Code::unavailable, "nobody is there to ask");
  const auto given =
      call.use(host::approve, {concat("the agent wants to call ", wanted.name, " with ", dump(wanted.input),
                                      wanted.reason.empty() ? "" : ": ", wanted.reason),
                               wanted.details, true});
  if (given || given.error().code == Code::forbidden)
    return Reply{encode(Decision{.approved = given.has_value()})};
  return fail(Code::unavailable, given.error().message);
}

Result<Report> run_agent(const std::string& name, const Job& job, Call& call) {
  // There it would escape the run's budget.
  if (call.info().context.contains(context_key))
    return fail(Code::forbidden, "within a run, an agent is not called as a tool",
                "Use the tool `delegate`.");
  Request request{.kind = "service",
                  .name = std::string(run_service.name),
                  .input = encode(Task{.text = job.task, .agent = name})};
  request.on_event = [&](const Json& event, std::string_view /*bytes*/) {
    if (text_of(event, "type") == "callStarted")
      call.emit({{"type", "progress"}, {"message", member(event, "name")}});
  };
  request.on_question = [&](const Json& question) -> std::optional<Result<Reply>> {
    if (text_of(question, "type") != "runApproval") return std::nullopt;
    return decode<Approval>(question).and_then(
        [&](const Approval& wanted) { return relay_approval(wanted, call); });
  };
  TENON_TRY(reply, call.call(std::move(request)));
  TENON_TRY(outcome, decode<Outcome>(std::move(reply.json)));
  if (outcome.status != Status::completed) call.set_status(1);
  return Report{outcome.run, outcome.status, std::move(outcome.text), std::move(outcome.reason)};
}

Result<> add_served(Instance& instance, Module& module) {
  TENON_TRY(profiles, instance.use(roster));
  for (const Profile& profile : profiles) {
    if (!profile.serve) continue;
    auto tool = module.tool(
        "agent_" + profile.name, profile.description.empty() ? "Give this agent a task" : profile.description,
        [name = profile.name](const Job& job, Call& call) { return run_agent(name, job, call); });
    tool.untrusted().set(starts_run_mark, true).set("readOnly", profile.read_only);
  }
  return {};
}

}  // namespace
}  // namespace tenon::agent

TENON_MODULE(module) {
  module.dynamic(tenon::agent::add_served);
}
