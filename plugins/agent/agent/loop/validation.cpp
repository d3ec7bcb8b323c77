#include "loop/validation.hpp"

#include "journal/keys.hpp"
#include "loop/asking.hpp"
#include "loop/failures.hpp"
#include "loop/prompt.hpp"
#include "loop/results.hpp"
#include "tenon/contracts/project.hpp"

namespace tenon::agent {
namespace {

/// The runs that wait for their first change, by their workspace session.
struct Watched {
  std::mutex mutex;
  std::map<std::string, Run*> runs;
};

/// `report` gets what they found, or why they could not run.
Next run_checks(Run& run, bool baseline, Result<checks::Report>& report) {
  const char* phase = baseline ? "before" : "after";
  Request request{.kind = "service",
                  .name = std::string(checks::trial.name),
                  .input = encode(checks::Trial{baseline}),
                  .options = run.as_agent()};
  request.on_event = [&](const Json& event, std::string_view /*bytes*/) {
    if (event.contains("message")) run.journal.show({{"type", "progress"}, {"message", event["message"]}});
  };
  // The call whose change waits for the baseline has begun, and could not be taken up again.
  Asker asker(run, concat("checks ", phase, ' ', run.progress().steps),
              baseline ? Asker::Manner::at_once : Asker::Manner::usual);
  auto outcome = asker.call(std::move(request));
  if (!outcome) return asker.parked();
  TENON_CHECK(run.call.proceed());
  report = outcome->and_then([&](Reply& reply) {
    // So that it compares with the baseline, which comes from the journal.
    run.call.state<SecretMask>().hide_within(reply.json);
    return decode<checks::Report>(std::move(reply.json));
  });
  TENON_CHECK(run.journal.record({{"type", "checked"},
                                  {"phase", phase},
                                  {"report", report ? encode(*report) : Json()},
                                  {"error", report ? Json() : error_to_json(report.error())}}));
  return go_on;
}

std::string bulleted(const std::vector<std::string>& items) {
  return concat("- ", join(items, "\n- "), '\n');
}

Result<> ask_for_repair(Run& run, const checks::Report& report, const Validation& found) {
  std::string ours =
      found.new_failures.empty()
          ? "The project's checks fail as they did before your changes. If your task covers these failures, "
            "repair them. "
            "If not, leave them, and say so."
          : "The project's checks have failures that were not there before your changes. Repair them.";
  if (const auto profile = run.call.use(project::profile)) {
    ours += concat("\nProject profile: ", profile->kind, "; workspace: ", profile->workspace,
                   "; stacks: ", join(profile->stacks, ", "),
                   "\nValidation commands: ", join(profile->validation_commands, "; "));
  }
  std::string theirs =
      found.new_failures.empty() ? "" : concat("New failures:\n", bulleted(found.new_failures));
  if (!found.old_failures.empty())
    theirs += concat("Failures that were there before:\n", bulleted(found.old_failures));
  for (const checks::Check& check : report.checks) {
    if (!check.output.empty())
      theirs += concat("\nThe end of the output of `", check.command, "`:\n", check.output);
  }
  return add_remark(
      run, "checks",
      {{.text = ours}, {.text = both_ends(theirs, run.settings.max_result_bytes), .untrusted = true}});
}

/// They may fail for the sandbox's sake alone, as where a secret was masked.
std::string sandbox_notes(const checks::Report& report) {
  std::string text;
  for (const checks::Check& check : report.checks) {
    if (check.status != checks::Status::passed && !check.notes.empty())
      text += concat('\n', trim(check.notes.front()));
  }
  return text;
}

Ending unchecked(const Error& cause) {
  return {Status::checks_failed, concat("the changes are not checked: ", cause.message), cause.hint};
}

Ending give_up_repairing(Run& run, std::size_t failures) {
  Ending ending{
      Status::checks_failed,
      concat("the checks have ", failures, failures == 1 ? " new failure" : " new failures", " after ",
             run.progress().repairs, run.progress().repairs == 1 ? " repair" : " repairs"),
      concat("`tenon history undo ", run.journal.run(), "` restores the files.")};
  if (!run.progress().task.roll_back.value_or(run.settings.roll_back)) return ending;
  const auto undone = run.call.use(workspace::undo, {run.journal.run()}, run.as_agent());
  run.rolled_back = undone.has_value();
  ending.reason += undone ? ", so the changes were rolled back"
                          : concat(", and the changes could not be rolled back: ", undone.error().message);
  if (!undone) {
    ending.hint = concat("`tenon history undo ", run.journal.run(), " --partial` undoes the rest.");
  } else if (!undone->skipped.empty()) {
    ending.hint = concat("No copy was kept of: ", join(undone->skipped, ", "), '.');
  } else {
    ending.hint = concat("`tenon history redo ", run.journal.run(), "` brings them back.");
  }
  return ending;
}

Result<> take_baseline(const workspace::SessionId& session, Call& call) {
  auto& watched = call.state<Watched>();
  std::unique_lock own(watched.mutex);
  const auto found = watched.runs.find(session.id);
  if (call.info().from != "workspace" || found == watched.runs.end()) return {};
  // The run lives on, since this call is beneath one of its own.
  Run& run = *found->second;
  own.unlock();
  TENON_TRY(too_late, run.has_changed_a_source());
  Result<checks::Report> ignored;
  if (!too_late) TENON_CHECK(run_checks(run, true, ignored));
  return {};
}

}  // namespace

bool validates(const Task& task, const Settings& settings) {
  return task.mode == Mode::change && task.validate.value_or(settings.validate);
}

BaselineWatch::BaselineWatch(Run& run) : run_(run) {
  auto& watched = run.call.state<Watched>();
  const std::scoped_lock own(watched.mutex);
  watched.runs[run.session.id] = &run;
}

BaselineWatch::~BaselineWatch() {
  auto& watched = run_.call.state<Watched>();
  const std::scoped_lock own(watched.mutex);
  watched.runs.erase(run_.session.id);
}

void add_baseline(Module& module) {
  module.state<Watched>();
  module.contribute(std::string(workspace::first_change_kind), "agent", take_baseline);
}

Next validate_changes(Run& run) {
  run.validation.reset();
  if (!validates(run.progress().task, run.settings) || !run.progress().tried_a_change) return Ending{};
  TENON_TRY(changed, run.has_changed_a_source());
  if (!changed) return Ending{};
  Result<checks::Report> report;
  TENON_GO_ON(run_checks(run, false, report));
  if (!report) return unchecked(report.error());

  const auto before = decode<std::optional<checks::Report>>(run.progress().baseline.value_or(Json()));
  const Validation& found = run.validation.emplace(compare_reports(before.value_or(std::nullopt), *report));
  if (found.new_failures.empty() && found.old_failures.empty()) {
    if (report->status == checks::Status::passed) return Ending{};
    TENON_TRY(files, run.call.use(workspace::changes, {}, run.as_agent()));
    const auto cause = why_unchecked(*report, files);
    return cause ? unchecked(*cause) : Ending{};
  }
  // The model hears of old failures once, since they may be its task.
  const bool may_repair = run.progress().repairs < run.progress().task.limits.repairs.value_or(0);
  if (found.new_failures.empty() && (run.progress().repairs > 0 || !may_repair)) {
    return Ending{Status::checks_failed,
                  "the checks still fail as they did before the run, with no new failure",
                  concat("`tenon project check` shows them.", sandbox_notes(*report))};
  }
  if (!may_repair) return give_up_repairing(run, found.new_failures.size());
  TENON_CHECK(ask_for_repair(run, *report, found));
  return go_on;
}

}  // namespace tenon::agent
