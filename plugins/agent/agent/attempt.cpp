#include "attempt.hpp"

#include <condition_variable>
#include <thread>

#include "common/build_output.hpp"
#include "journal/inbox.hpp"
#include "loop/calls.hpp"
#include "loop/loop.hpp"
#include "loop/validation.hpp"
#include "team/team.hpp"

namespace tenon::agent {
namespace {

struct Attempt {
  Journal& journal;
  const model::Facts& model;
  Outcome outcome;
  Ending ending{Status::failed};
  /// It starts a thread, which would wait for the provider's libraries to load. So it comes after the set-up.
  std::function<void()> watch_inbox;
};

struct AttemptName {
  Handle handle = 0;
  static constexpr auto fields = tenon::fields(field("handle", &AttemptName::handle));
};

/// The loop is a call of its own, so that it can be cancelled while the run's call lives to record that. Its
/// workspace session, with the shell, ends with it.
constexpr Service<AttemptName, void> attempt_service{"agent.attempt", "For the module itself"};

/// So the parent's checks and its undo cover what a child changes.
Result<workspace::Opened> parents_session(const Call& call) {
  TENON_TRY(handle, decode<Handle>(member(call.info().context, workspace::context_key)));
  return workspace::Opened{handle};
}

Result<> work_on(const AttemptName& name, Call& call) {
  if (call.info().from != call.instance().name())
    return fail(Code::forbidden, "agent.attempt is the agent module's own", "Use agent.run.");
  TENON_TRY(held, call.held<Attempt>(name.handle));
  auto& [journal, model, outcome, ending, watch_inbox] = *held;
  const auto& settings = call.state<Settings>();
  const Task& task = journal.state().progress.task;
  const Role& role = journal.state().progress.role;
  const CallOptions outside =
      agent_options({task, role}, journal.run(), outcome.thread, journal.state().conversation.untrusted);
  workspace::Opening opening{.track = task.mode == Mode::change && !role.parent,
                             .draft = task.mode == Mode::propose};
  if (opening.track) opening.keep = journal.run();
  // A person who chats expects a server to outlast the message that started it.
  if (opening.track && task.lane == Lane::conversation && call.info().caller.transport == "terminal")
    opening.thread = outcome.thread;
  opening.announce = opening.track && validates(task, settings) && !journal.state().progress.baseline;
  TENON_TRY(session, role.parent ? parents_session(call) : call.use(workspace::open, opening, outside));
  Run run{call, journal, settings, outcome.thread, model, session, opening.thread.has_value()};
  TENON_CHECK(equip(run));
  watch_inbox();
  std::optional<BaselineWatch> watch;
  if (opening.announce) watch.emplace(run);
  TENON_TRY(unrestored, restore_draft(run));

  const auto ended = unrestored ? *unrestored : run_loop(run);
  outcome.validation = run.validation;
  outcome.output = run.output;
  outcome.rolled_back = run.rolled_back;
  outcome.proposed = opening.draft;
  if (opening.draft)
    outcome.changed =
        call.use(workspace::changes, {}, run.as_agent()).value_or(std::vector<workspace::Changed>());
  const auto proposed = opening.draft ? call.use(workspace::diff, {}, run.as_agent()) : workspace::Diff();
  if (opening.draft && proposed) outcome.diff = proposed->text;
  TENON_CHECK(ended);
  TENON_CHECK(proposed);
  ending = *ended;
  return {};
}

/// Cancels `loop` once the inbox holds an abort, or the thread is lost. Between steps the loop sees both
/// itself.
void watch_for_abort(const std::stop_token& stop, const Call& call, const Journal& journal,
                     const std::atomic<tenon_call>& loop) {
  std::mutex mutex;
  std::condition_variable_any never;
  for (std::unique_lock lock(mutex);
       !never.wait_for(lock, stop, std::chrono::milliseconds(250), [&] { return stop.stop_requested(); });) {
    const auto letters = letters_after(call, journal.run(), std::numeric_limits<std::int64_t>::max());
    if (!journal.claim().keep_alive() || (letters && !letters->empty())) call.cancel(loop);
  }
}

/// Once the session has ended, and with it every background process. Nothing runs beneath a cancelled call,
/// so this is the module's own.
void add_changes(const Instance& instance, Outcome& outcome) {
  constexpr std::size_t most_shown = std::size_t{256} << 10;
  auto made = instance.use(workspace::patch, {outcome.run});
  if (!made) return instance.log_warning("the run's changes cannot be listed: ", made.error().message);
  outcome.changed = std::move(made->changed);
  outcome.build_output = build_output_in(outcome.changed);
  shorten_build_output(outcome.changed);
  if (outcome.changed.empty() || made->text.empty()) return;
  outcome.diff = std::move(made->text);
  if (outcome.diff->size() <= most_shown) return;
  outcome.diff->resize(outcome.diff->rfind('\n', most_shown) + 1);
  *outcome.diff += concat("[`tenon history diff ", outcome.run, "` shows the rest]\n");
}

Ending ending_for(const Error& error, const Limits& limits, bool late) {
  if (late)
    return {Status::stopped, concat("it reached the limit of ", dump(*limits.seconds), " seconds"),
            "Resume it."};
  if (error.code == Code::cancelled) return {Status::cancelled, "it was cancelled"};
  return {Status::failed, error.message, error.hint};
}

}  // namespace

void add_attempt_service(Module& module) {
  module.service(attempt_service, work_on);
}

Result<Outcome> attempt(Call& call, Journal& journal, const std::string& thread, const model::Facts& model) {
  const Progress& progress = journal.state().progress;
  const Limits limits = progress.task.limits;
  const auto shared = std::make_shared<Attempt>(Attempt{journal, model, {journal.run(), thread}});
  TENON_TRY(handle, call.hold(shared));
  std::atomic<tenon_call> loop = 0;
  Request request{
      .kind = "service", .name = std::string(attempt_service.name), .input = encode(AttemptName{handle})};
  request.on_start = [&](tenon_call started) { loop = started; };
  if (limits.seconds) request.options.timeout_ms = static_cast<std::uint32_t>(*limits.seconds * 1000);
  const auto began = std::chrono::steady_clock::now();
  std::jthread watcher;
  shared->watch_inbox = [&] {
    watcher = std::jthread(watch_for_abort, std::cref(call), std::cref(journal), std::cref(loop));
  };
  const auto worked = call.call(std::move(request));
  watcher.request_stop();

  const bool late = limits.seconds && std::chrono::steady_clock::now() - began >=
                                          std::chrono::duration<double>(*limits.seconds - 0.001);
  Ending ending = worked ? shared->ending : ending_for(worked.error(), limits, late);
  if (ending.status == Status::cancelled && call.cancelled() && !progress.role.parent &&
      is_true(call.info().context, outlasts_caller_key))
    ending = {Status::interrupted, "its process stopped", "`tenon worker` goes on with it."};
  Outcome& outcome = shared->outcome;
  if (progress.task.mode == Mode::change && progress.tried_a_change && !progress.role.parent)
    add_changes(call.instance(), outcome);
  outcome.status = ending.status;
  outcome.text = progress.last_words;
  outcome.steps = progress.all_steps();
  outcome.untrusted = journal.state().conversation.untrusted;
  outcome.usage = progress.usage;
  outcome.approval = ending.approval;
  outcome.approval_kind = ending.approval_kind;
  if (!ending.reason.empty()) outcome.reason = ending.reason;
  if (!ending.hint.empty()) outcome.hint = ending.hint;
  Json event = encode(outcome);
  event["type"] = "runFinished";
  TENON_CHECK(journal.record(std::move(event), {true, {set_status(journal.run(), ending.status)}}));
  return std::move(outcome);
}

}  // namespace tenon::agent
