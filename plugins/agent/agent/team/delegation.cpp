// Giving tasks to other agents. Each is a run of its own, beneath this one's call and in its workspace
// session.
#include <future>

#include "journal/approvals.hpp"
#include "team/roster.hpp"
#include "team/team.hpp"
#include "tenon/contracts/host.hpp"

namespace tenon::agent {
namespace {

constexpr std::size_t most_tasks_at_once = 8;

struct Errand {
  std::string agent;
  std::string task;
  static constexpr auto fields = tenon::fields(
      field("agent", &Errand::agent),
      field("task", &Errand::task, "All that it needs: it sees nothing of this conversation").not_empty());
};

struct Errands {
  std::vector<Errand> tasks;
  static constexpr auto fields =
      tenon::fields(field("tasks", &Errands::tasks, "Several run at the same time").not_empty());
};

/// An equal part of what the run has left. It keeps one step for its own answer.
Result<Limits> share_of_budget(const Progress& so_far, std::size_t count) {
  const Limits& limits = so_far.task.limits;
  const auto part = [&](std::uint64_t limit, std::uint64_t used) {
    return (limit - std::min(limit, used)) / count;
  };
  Limits share;
  if (limits.steps) share.steps = static_cast<std::uint32_t>(part(*limits.steps, so_far.all_steps() + 1));
  if (limits.tokens)
    share.tokens = part(*limits.tokens, so_far.usage.input + so_far.usage.output + so_far.unreported_tokens);
  if (limits.cost) share.cost = (*limits.cost - so_far.usage.cost.value_or(0)) / static_cast<double>(count);
  if (share.steps != 0U && share.tokens != 0U && share.cost.value_or(1) > 0) return share;
  return fail(Code::conflict, "too little of this run's budget is left to share", "Finish by yourself.");
}

Result<std::vector<Assignment>> plan_children(const Run& run, const std::string& call_key,
                                              const Json& input) {
  TENON_TRY(errands, decode<Errands>(input));
  const auto is_blank = [](const Errand& it) { return it.task.empty(); };
  if (errands.tasks.empty() || errands.tasks.size() > most_tasks_at_once ||
      std::ranges::any_of(errands.tasks, is_blank))
    return fail(Code::validation, concat("give 1 to ", most_tasks_at_once, " tasks, each with its words"),
                "Follow the tool's schema.");
  const Progress& so_far = run.progress();
  TENON_TRY(share, share_of_budget(so_far, errands.tasks.size()));
  std::vector<Assignment> children;
  for (auto& [agent, words] : errands.tasks) {
    TENON_TRY(profile, find_profile(run.delegates, agent));
    // The thread's name is the same after a resume, which so finds the child again.
    Task task{.text = std::move(words),
              .model = profile.model ? profile.model : so_far.task.model,
              .thread = concat(run.journal.run(), '/', call_key, '.', children.size() + 1),
              .mode = so_far.task.mode == Mode::change ? Mode::change : Mode::read_only,
              .lane = so_far.task.lane,
              .coaching = so_far.task.coaching,
              .limits = share,
              .validate = false,
              .roll_back = false,
              .context = so_far.task.context,
              .agent = agent};
    children.push_back({std::move(task),
                        {.parent = run.journal.run(),
                         .top_thread = so_far.role.top_thread.value_or(run.thread),
                         .depth = so_far.role.depth + 1,
                         .untrusted = run.conversation().untrusted}});
  }
  return children;
}

Result<Outcome> run_child(Run& run, const std::string& call_key, const Assignment& child) {
  Request request{.kind = "service",
                  .name = std::string(child_service.name),
                  .input = encode(child),
                  .options = run.as_agent()};
  request.on_event = [&](const Json& event, std::string_view /*bytes*/) {
    const auto type = text_of(event, "type");
    if (type == "callStarted" || type == "progress") {
      run.journal.show({{"type", "progress"},
                        {"call", call_key},
                        {"message", concat(*child.task.agent, ": ",
                                           text_of(event, type == "progress" ? "message" : "name"))}});
    }
  };
  request.on_question = [&](const Json& question) -> std::optional<Result<Reply>> {
    if (text_of(question, "type") != "runApproval") return std::nullopt;
    const std::scoped_lock one_at_a_time(run.asking);
    return run.call.call<Reply>("service", host::ask.name, question);
  };
  TENON_TRY(reply, run.call.call(std::move(request)));
  return decode<Outcome>(std::move(reply.json));
}

/// A person may decide while the child's siblings still work, and then nobody else would resume it.
Result<bool> can_go_on(const Run& run, const Result<Outcome>& outcome) {
  if (!outcome || !outcome->approval) return false;
  return is_decided(run.call, *outcome->approval);
}

Result<std::vector<Result<Outcome>>> run_children(Run& run, const std::string& call_key,
                                                  const std::vector<Assignment>& children) {
  std::vector<Result<Outcome>> outcomes(children.size());
  for (bool first = true;; first = false) {
    std::vector<std::future<void>> working;
    for (std::size_t i = 0; i < children.size(); ++i) {
      TENON_TRY(due, first ? true : can_go_on(run, outcomes[i]));
      if (due)
        working.push_back(
            std::async(std::launch::async, [&, i] { outcomes[i] = run_child(run, call_key, children[i]); }));
    }
    if (working.empty()) return outcomes;
    for (auto& child : working) child.get();
    TENON_CHECK(run.call.proceed());
  }
}

}  // namespace

KnownTool delegate_tool(const std::vector<Profile>& delegates) {
  Json schema = schema_of<Errands>();
  const std::string listed =
      offer_as_choices(delegates, schema["properties"]["tasks"]["items"]["properties"]["agent"]);
  return {
      .offered = {"delegate",
                  "Give tasks to other agents, who work in the same files, and get their answers:" + listed,
                  std::move(schema)},
      .idempotent = true,
      .own = OwnTool::delegate};
}

Result<TeamResult> delegate(Run& run, const std::string& call_key, const Json& input) {
  const auto children = plan_children(run, call_key, input);
  if (!children) return TeamResult{fail(children.error())};
  TENON_TRY(outcomes, run_children(run, call_key, *children));
  TeamResult result;
  std::string text;
  model::Usage usage;
  std::uint32_t steps = 0;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    const std::string& name = *(*children)[i].task.agent;
    const Outcome child = outcomes[i] ? *outcomes[i] : Outcome{.reason = outcomes[i].error().message};
    if (child.approval)
      return TeamResult{.ending = Ending{Status::parked,
                                         concat("in the agent '", name, "', ", child.reason.value_or("")), "",
                                         child.approval, child.approval_kind}};
    text += concat(i == 0 ? "" : "\n\n", "## ", name, ": ", name_of(child.status),
                   child.reason ? ", as " + *child.reason : "", '\n', child.text);
    if (child.status != Status::completed) result.outcome->status = 1;
    result.untrusted |= child.untrusted;
    if (!child.run.empty())
      result.event["children"].push_back(
          {{"runId", child.run}, {"agent", name}, {"status", name_of(child.status)}});
    usage += child.usage;
    steps += child.steps;
  }
  result.outcome->json = std::move(text);
  result.event.update({{"usage", encode(usage)}, {"steps", steps}});
  return result;
}

}  // namespace tenon::agent
