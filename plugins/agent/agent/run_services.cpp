// Starting, resuming and steering a run.

#include "attempt.hpp"
#include "common/changes.hpp"
#include "journal/approvals.hpp"
#include "journal/claim.hpp"
#include "journal/inbox.hpp"
#include "journal/keys.hpp"
#include "journal/tables.hpp"
#include "loop/prompt.hpp"
#include "services.hpp"
#include "team/roster.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/contracts/locked_bundles.hpp"

namespace tenon::agent {
namespace {

Result<State> state_of_thread(const Call& call, const std::vector<std::string>& runs) {
  State state;
  for (const auto& id : runs)
    TENON_CHECK(read_events(call, id, 0, [&](const Json& event) { state.apply(event); }));
  return state;
}

std::string thread_hint(const Summary& run) {
  return concat("To go on from there: tenon run --thread ", run.thread, " TASK");
}

/// A run must not go on in other files, or under fewer rules, than it began with.
Result<> check_same_setting(const Call& call, const Summary& run) {
  if (run.root != call.instance().root())
    return fail(Code::conflict, concat("run ", run.id, " belongs to the project ", run.root),
                "Name that folder with -C.");
  for (const auto& file : run.settings_files) {
    if (has(call.instance().settings_files(), file) || ::access(file.c_str(), F_OK) != 0) continue;
    return fail(Code::conflict, concat("run ", run.id, " began with the settings in ", file),
                "Name that file with --config.");
  }
  return {};
}

/// A run's id stands for its thread, and a name that is not known starts one.
Result<std::string> thread_named(const Call& call, const std::string& name) {
  TENON_TRY(runs, runs_of_thread(call, name));
  const auto run = find_run(call, runs.empty() ? name : runs.back());
  const bool by_id = name.size() >= 6 && run && run->id.starts_with(name);
  if (runs.empty() && !by_id) return name;
  TENON_CHECK(run);
  if (run->root != call.instance().root())
    return fail(Code::conflict, concat("thread ", run->thread, " belongs to the project ", run->root),
                "Name that folder with -C.");
  return run->thread;
}

/// For a thread that goes on without them, with the runs that they delegated.
db::Statement cancel_parked(const std::string& thread) {
  return {
      "UPDATE agent_runs SET status = 'cancelled' WHERE (thread = $1 OR top_thread = $1) AND status = "
      "'parked'",
      {thread}};
}

/// A channel, a webhook's rule and a schedule each name their first agent every time.
std::optional<std::string> agent_for(const Task& task, const State& thread) {
  if (!task.agent) return thread.progress.task.agent;
  if (!task.follow_handoffs.value_or(task.lane == Lane::conversation)) return task.agent;
  std::string name = *task.agent;
  for (const auto& handed_to = thread.conversation.handed_to; handed_to.contains(name);)
    name = handed_to.at(name);
  return name;
}

/// The task's own model comes before the agent's.
Result<Profile> cast_named(Assignment& assignment, const Call& call) {
  Task& task = assignment.task;
  TENON_TRY(profiles, read_roster(call));
  TENON_TRY(profile, find_profile(profiles, *task.agent));
  if (!task.model) task.model = profile.model;
  cast(assignment, profile, call);
  return std::move(profile);
}

/// A provider's libraries take a quarter of a short run's time, so they load while the run is set up. No
/// other library can load meanwhile, so the modules that boot to declare something come first.
void prepare_model(const Task& task, const Call& call) {
  for (const std::string_view kind : {listener_kind, std::string_view("agentsMd")})
    std::ignore = call.use(host::contributions, {std::string(kind)});
  std::ignore = call.use(model::prepare, {task.model});
}

Result<Outcome> begin_run(Assignment assignment, Call& call) {
  TENON_CHECK(call.use(host::check_bundles));
  auto& [task, role] = assignment;
  prepare_model(task, call);
  const auto& settings = call.state<Settings>();
  if (task.context && !task.context->is_object())
    return fail(Code::validation, "a run's context must be an object", "Pass an object.");
  if (task.output_schema) {
    // Any value will do: only a fault of the schema itself matters here.
    const auto tried = call.use(host::validate, {*task.output_schema, Json()});
    if (!tried && !tried.error().has_reason(invalid_value)) return fail(tried.error());
  }
  if (role.depth > settings.max_depth)
    return fail(Code::conflict, concat("runs are nested more than ", settings.max_depth, " deep"),
                "Do the work in this run, or raise agent.maxDepth.");
  const std::string id = random_token().substr(0, 12);
  TENON_TRY(thread, task.thread ? thread_named(call, *task.thread) : id);
  TENON_TRY(claim, claim_thread(call.instance(), id, thread));
  TENON_TRY(earlier, runs_of_thread(call, thread));
  TENON_TRY(state, state_of_thread(call, earlier));
  task.agent = agent_for(task, state);
  TENON_TRY(profile, task.agent ? cast_named(assignment, call) : Profile{});
  TENON_TRY(model, call.use(model::resolve, {task.model}));
  task.text = without_keys(call, std::move(task.text));
  task.model = model.model;
  task.thread = thread;
  task.limits = over(task.limits, settings.limits);
  TENON_TRY(system, system_prompt(call, task, profile.instructions,
                                  agent_options(assignment, id, thread, role.untrusted)));

  Journal journal(call, claim, id, std::move(state));
  constexpr std::size_t listed_task_bytes = 200;
  db::Statement row{
      "INSERT INTO agent_runs SELECT $1, coalesce(max(number), 0) + 1, $2, $3, 'running', $4, $5, $6, $7, "
      "$8, $9, $10 "
      "FROM agent_runs",
      {id, thread, call.instance().root().native(), model.model, utf8_prefix(task.text, listed_task_bytes),
       now_ms(), dump(encode(call.instance().settings_files())), encode(task.agent), encode(role.parent),
       encode(role.top_thread)}};
  TENON_CHECK(
      journal.record({{"type", "runStarted"},
                      {"threadId", thread},
                      {"model", model.model},
                      {"simulated", model.simulated},
                      {"task", encode(task)},
                      {"role", encode(role)},
                      {"system", system}},
                     {.beside = {withdraw_approvals(thread), cancel_parked(thread), std::move(row)}}));
  return attempt(call, journal, thread, model);
}

Result<Outcome> start_run(Task task, Call& call) {
  if (task.is_auto == true && call.info().caller.audience != Audience::staff)
    return fail(Code::forbidden, "only a person turns the mode auto on", "Leave `auto` out.");
  // A tool of another run's may be what starts this one.
  const Json above = member(call.info().context, context_key);
  const auto depth = decode<std::uint32_t>(member(above, "depth"));
  return begin_run(
      {std::move(task), {.depth = depth ? *depth + 1 : 0, .untrusted = is_true(above, "untrusted")}}, call);
}

Result<Outcome> continue_run(const Summary& named, const Resuming& wanted, Call& call) {
  TENON_CHECK(check_same_setting(call, named));
  TENON_CHECK(call.use(host::check_bundles));
  TENON_TRY(claim, claim_thread(call.instance(), named.id, named.thread));
  TENON_TRY(found, find_run(call, named.id));
  TENON_TRY(runs, runs_of_thread(call, found.thread));
  if (found.status == Status::completed || found.status == Status::undone || runs.back() != found.id) {
    return fail(Code::conflict,
                concat("run ", found.id,
                       runs.back() != found.id ? " is not the latest of its thread"
                                               : concat(" is ", name_of(found.status))),
                thread_hint(found));
  }
  TENON_TRY(state, state_of_thread(call, runs));
  if (state.progress.rolled_back) {
    return fail(Code::conflict, concat("the changes of run ", found.id, " were rolled back"),
                thread_hint(found));
  }
  if (!state.progress.task_fault.empty()) {
    return fail(Code::unavailable,
                concat("the task of run ", found.id, " cannot be read: ", state.progress.task_fault),
                "Resume it with the Tenon that started it, or start a new run.");
  }
  Task task = state.progress.task;
  TENON_TRY(model, call.use(model::resolve, {wanted.model ? wanted.model : task.model}));
  task.model = model.model;
  task.limits = over(wanted.limits, task.limits);

  Journal journal(call, claim, found.id, std::move(state));
  TENON_CHECK(journal.record({{"type", "runResumed"},
                              {"threadId", found.thread},
                              {"model", model.model},
                              {"simulated", model.simulated},
                              {"task", encode(task)}},
                             {.beside = {set_status(found.id, Status::running), forget_aborts(found.id)}}));
  return attempt(call, journal, found.thread, model);
}

/// A delegated run goes on only beneath its parent, which has its workspace and its budget.
Result<Summary> top_of_tree(const Call& call, const std::string& run) {
  auto found = find_run(call, run);
  while (found && found->parent) found = find_run(call, *found->parent);
  return found;
}

Result<Outcome> resume_run(const Resuming& wanted, Call& call) {
  TENON_TRY(top, top_of_tree(call, wanted.run));
  return continue_run(top, wanted, call);
}

Result<Outcome> run_delegated(Assignment child, Call& call) {
  if (call.info().from != call.instance().name())
    return fail(Code::forbidden, "agent.child is the agent module's own", "Use agent.run.");
  TENON_TRY(runs, runs_of_thread(call, child.task.thread.value_or("")));
  if (runs.empty()) return begin_run(std::move(child), call);
  TENON_TRY(found, find_run(call, runs.front()));
  if (found.status != Status::completed) {
    TENON_CHECK(cast_named(child, call));
    return continue_run(found, {.limits = child.task.limits}, call);
  }
  Json last;
  TENON_CHECK(read_events(call, found.id, 0, [&](const Json& event) { last = event; }));
  return decode<Outcome>(std::move(last));
}

Result<> steer_run(Steering wanted, Call& call) {
  if (wanted.text) wanted.text = without_keys(call, std::move(*wanted.text));
  TENON_TRY(found, find_run(call, wanted.run));
  const bool over_now = found.status == Status::completed || found.status == Status::undone;
  if (over_now || (!wanted.text &&
                   !has(std::array{Status::running, Status::parked, Status::interrupted}, found.status))) {
    return fail(Code::conflict, concat("run ", found.id, " is ", name_of(found.status)), thread_hint(found));
  }
  if (wanted.text || found.status == Status::running) return post_letter(call, found.id, wanted.text);
  TENON_TRY(top, top_of_tree(call, found.id));
  TENON_TRY(claim, claim_thread(call.instance(), top.id, top.thread));
  return claim.write(
      {.statements = {withdraw_approvals(top.thread), cancel_parked(top.thread),
                      set_status(found.id, Status::cancelled), set_status(top.id, Status::cancelled)},
       .notices = {changes::notice(changes::Topic::runs)}});
}

Result<bool> is_in_auto(const ThreadName& named, Call& call) {
  if (!named.thread) return call.state<Settings>().is_auto;
  TENON_TRY(runs, runs_of_thread(call, *named.thread));
  TENON_TRY(state, state_of_thread(call, runs));
  return state.conversation.is_auto.value_or(call.state<Settings>().is_auto);
}

Result<Approval> decide_call(const Decision& decision, Call& call) {
  if (call.info().caller.audience != Audience::staff)
    return fail(Code::forbidden, "only a person decides on an approval",
                "Ask them to run `tenon approval list`.");
  return decide_approval(call, decision);
}

}  // namespace

void add_run_services(Module& module) {
  module.init([](Instance& instance) -> Result<> {
    TENON_TRY(settings, instance.settings<Settings>("agent"));
    const char* flag = std::getenv("TENON_MODE");
    settings.is_auto =
        (flag != nullptr && *flag != '\0' ? Json(flag) : instance.setting("permissions.mode")) == "auto";
    instance.emplace<SecretMask>(find_keys(instance));
    instance.emplace<Settings>(std::move(settings));
    return {};
  });
  add_attempt_service(module);
  module.service(run_service, start_run);
  module.service(resume, resume_run);
  module.service(child_service, run_delegated);
  module.service(roster, [](const Nothing&, Call& call) { return read_roster(call); }).read_only();
  module.service(is_auto, is_in_auto).read_only();
  module.service(steer, steer_run);
  module.service(decide, decide_call);
}

}  // namespace tenon::agent
