#include "loop/validation.hpp"

#include "journal/keys.hpp"
#include "loop/asking.hpp"
#include "loop/failures.hpp"
#include "loop/prompt.hpp"
#include "loop/results.hpp"
#include "tenon/contracts/project.hpp"

namespace tenon::agent {
namespace {

bool validates(const Run& run) {
  return run.progress().task.mode == Mode::change &&
         run.progress().task.validate.value_or(run.settings.validate);
}

/// `report` gets what they found, or why they could not run.
Next run_checks(Run& run, const char* phase, Result<checks::Report>& report) {
  // Outside the run's session, so that what a build leaves is not among the run's changes.
  Request request{
      .kind = "service", .name = std::string(checks::run_service.name), .options = run.as_agent()};
  (*request.options.context)[std::string(workspace::context_key)] = nullptr;
  request.on_event = [&](const Json& event, std::string_view /*bytes*/) {
    if (event.contains("message")) run.journal.show({{"type", "progress"}, {"message", event["message"]}});
  };
  Asker asker(run, concat("checks ", phase, ' ', run.progress().steps));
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
      "The project's checks have failures that were not there before your changes. Repair them.";
  if (const auto profile = run.call.use(project::profile)) {
    ours += concat("\nProject profile: ", profile->kind, "; workspace: ", profile->workspace,
                   "; stacks: ", join(profile->stacks, ", "),
                   "\nValidation commands: ", join(profile->validation_commands, "; "));
  }
  if (!found.old_failures.empty())
    ours += concat('\n', found.old_failures.size(), " other failures were there before, and are not listed.");
  std::string theirs = concat("New failures:\n", bulleted(found.new_failures));
  for (const checks::Check& check : report.checks) {
    if (!check.output.empty())
      theirs += concat("\nThe end of the output of `", check.command, "`:\n", check.output);
  }
  return add_remark(
      run, "checks",
      {{.text = ours}, {.text = both_ends(theirs, run.settings.max_result_bytes), .untrusted = true}});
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
  if (undone)
    ending.hint =
        undone->skipped.empty() ? "" : concat("No copy was kept of: ", join(undone->skipped, ", "), '.');
  else
    ending.hint = concat("`tenon history show ", run.journal.run(), "` lists the files.");
  return ending;
}

}  // namespace

Next take_baseline(Run& run) {
  if (!validates(run) || run.progress().baseline) return go_on;
  Result<checks::Report> ignored;
  return run_checks(run, "before", ignored);
}

Next validate_changes(Run& run) {
  if (!validates(run) || !run.progress().tried_a_change) return Ending{};
  TENON_TRY(changed, run.changes());
  if (changed.empty() && run.earlier_changes) return Ending{};
  Result<checks::Report> report;
  TENON_GO_ON(run_checks(run, "after", report));
  if (!report)
    return Ending{Status::checks_failed, concat("the changes are not checked: ", report.error().message),
                  report.error().hint};

  const auto before = decode<std::optional<checks::Report>>(run.progress().baseline.value_or(Json()));
  const Validation& found = run.validation.emplace(compare_reports(before.value_or(std::nullopt), *report));
  if (found.new_failures.empty() && found.old_failures.empty()) return Ending{};
  if (found.new_failures.empty()) {
    return Ending{Status::checks_failed,
                  "the checks still fail as they did before the run, with no new failure",
                  "`tenon project check` shows them."};
  }
  if (run.progress().repairs >= run.progress().task.limits.repairs.value_or(0))
    return give_up_repairing(run, found.new_failures.size());
  TENON_CHECK(ask_for_repair(run, *report, found));
  return go_on;
}

}  // namespace tenon::agent
