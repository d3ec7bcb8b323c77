// Each named agent that is served is a tool, which runs it.
#include "tenon/contracts/agent.hpp"
#include "tenon/support/run_approvals.hpp"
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
  std::optional<std::string> hint;
  static constexpr auto fields = tenon::fields(field("runId", &Report::run), field("status", &Report::status),
                                               field("text", &Report::text, "Its answer"),
                                               field("reason", &Report::reason, "Why it is not completed"),
                                               field("hint", &Report::hint));
};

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
  request.on_question = [&](const Json& question) { return relay_approval(call, question); };
  TENON_TRY(reply, call.call(std::move(request)));
  TENON_TRY(outcome, decode<Outcome>(std::move(reply.json)));
  if (outcome.status != Status::completed) call.set_status(1);
  Report report{outcome.run, outcome.status, outcome.text, outcome.reason};
  if (auto hint = hint_of(outcome); !hint.empty()) report.hint = std::move(hint);
  return report;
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
