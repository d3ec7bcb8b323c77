#include "run_checks.hpp"

#include <chrono>

#include "alternatives.hpp"
#include "last_report.hpp"
#include "project_view.hpp"
#include "report.hpp"
#include "tenon/contracts/policy.hpp"
#include "tenon/contracts/project.hpp"
#include "tenon/contracts/sandbox.hpp"

namespace tenon::checks {
namespace {

/// One question covers all the commands, and none runs if one is denied.
Result<> obtain_leave(const std::vector<std::string>& commands, bool untrusted, Call& call) {
  std::string reason;
  for (const auto& command : commands) {
    TENON_TRY(ruling, call.use(policy::judge_command, {command, !untrusted}));
    if (ruling.decision == Decision::deny) return fail(ruling.refusal());
    if (ruling.decision == Decision::ask && reason.empty()) reason = ruling.reason;
  }
  if (untrusted && !commands.empty()) reason = "its commands come from a settings file that is not trusted";
  if (reason.empty()) return {};
  return call.use(host::approve,
                  {reason, Json::object({{"preview", join(commands, "\n")}, {"byRule", true}}), untrusted});
}

Result<Check> run_check(const std::string& command, const Project& project, const Options& options,
                        const CallOptions& session, Call& call) {
  call.emit({{"type", "progress"}, {"message", concat("Running ", command)}});
  // dotnet would report in the user's language, which is not read.
  sandbox::Command wanted{.command = command,
                          .environment = {{"CI", "true"}, {"DOTNET_CLI_UI_LANGUAGE", "en"}},
                          .merge_output = true};
  if (options.timeout_seconds)
    wanted.timeout_ms = static_cast<std::uint32_t>(*options.timeout_seconds * 1000);
  const auto start = std::chrono::steady_clock::now();
  TENON_TRY(outcome, sandbox::run(call, wanted, {}, session));
  const auto took = std::chrono::steady_clock::now() - start;

  Check check = assess({command, outcome.out, outcome.status, outcome.timed_out}, project);
  check.duration_ms = std::chrono::duration_cast<std::chrono::milliseconds>(took).count();
  check.notes.insert(check.notes.end(), outcome.notes.begin(), outcome.notes.end());
  return check;
}

Result<Report> run_commands(const project::Profile& profile, const Options& options,
                            const CallOptions& session, Call& call) {
  const auto& commands = profile.validation_commands;
  Report report;
  // A wrapper's alternative is often another of the commands.
  std::map<std::string, Check> done;
  for (const auto& command : commands) {
    const auto plan = plan_for(command, profile);
    const Project project = project_as_seen_by(plan, profile, call);
    const auto run = [&](const std::string& line) -> Result<Check> {
      if (const auto known = done.find(line); known != done.end() && line != command) return known->second;
      if (!has(commands, line)) TENON_CHECK(obtain_leave({line}, false, call));
      TENON_TRY(check, run_check(line, project, options, session, call));
      return done[line] = std::move(check);
    };
    TENON_TRY(check, run_plan(plan, run));
    report.checks.push_back(std::move(check));
  }
  report.status = overall_status(report.checks);
  if (!profile.unchecked.empty()) report.unchecked = profile.unchecked;
  return report;
}

std::vector<std::string> notes_on(const workspace::Undone& undone) {
  std::vector<std::string> notes;
  const auto users =
      std::ranges::count_if(undone.restored, [](const workspace::Changed& it) { return !it.build_output; });
  if (users > 0) {
    notes.push_back(concat("The checks changed ", undone.restored.front().path,
                           users > 1 ? concat(" and ", users - 1, " more files") : "",
                           ", which Tenon has put back."));
  }
  for (const workspace::Conflict& conflict : undone.conflicts) {
    std::vector<std::string> kept;
    for (const auto& file : {conflict.before, conflict.theirs}) {
      if (file) kept.push_back(*file);
    }
    notes.push_back(concat("Both the checks and someone else changed ", conflict.path,
                           ", so it was not put back.",
                           kept.empty() ? "" : " What the checks replaced is kept in ", join(kept, " and ")));
  }
  for (const std::string& path : undone.skipped) notes.push_back(concat("No copy was kept of ", path, '.'));
  return notes;
}

/// What they change of the user's files is put back, and `notes` says so.
Result<Report> try_commands(const project::Profile& profile, const Options& options, Call& call,
                            std::vector<std::string>& notes) {
  if (profile.validation_commands.empty()) return run_commands(profile, options, {}, call);
  TENON_TRY(opened, call.use(workspace::open, {.trial = true}));
  const CallOptions session{.context = opened.context()};
  TENON_TRY(report, run_commands(profile, options, session, call));
  TENON_TRY(undone, call.use(workspace::undo, {opened.id}, session));
  notes = notes_on(undone);
  return std::move(report);
}

Result<Report> run_all(const Options& options, Call& call) {
  TENON_TRY(profile, call.use(project::profile));
  TENON_CHECK(obtain_leave(profile.validation_commands, profile.commands_untrusted, call));
  const LastReport last(call, profile.validation_commands);
  std::vector<std::string> notes;
  const bool may_change = call.info().caller.audience != Audience::agent ||
                          call.use(host::approve, {"", Json{{"probe", true}, {"byRule", false}}});
  TENON_TRY(report, may_change ? run_commands(profile, options, {}, call)
                               : try_commands(profile, options, call, notes));
  last.replace(report);
  for (std::string& note : notes) report.checks.back().notes.push_back(std::move(note));
  if (report.status != Status::passed) call.set_status(1);
  return std::move(report);
}

/// A person can run a command again to see its traceback. For a model, that costs a step.
Result<Report> run_and_tell(const Options& options, Call& call) {
  TENON_TRY(report, run_all(options, call));
  if (call.wants_text()) call.attach(report_text(report, call.info().caller.audience == Audience::agent));
  return std::move(report);
}

Result<Report> run_as_trial(const Trial& input, Call& call) {
  TENON_TRY(profile, call.use(project::profile));
  const LastReport last(call, profile.validation_commands);
  if (auto known = last.if_current(input.baseline)) return std::move(*known);
  TENON_CHECK(obtain_leave(profile.validation_commands, profile.commands_untrusted, call));
  std::vector<std::string> notes;
  TENON_TRY(report, try_commands(profile, {}, call, notes));
  last.replace(report);
  for (std::string& note : notes) call.emit({{"type", "progress"}, {"message", std::move(note)}});
  return std::move(report);
}

}  // namespace

void add_run_checks(Module& module) {
  module.action("project check", "Run the project's validation commands in the sandbox", run_and_tell)
      .tool_name("run_checks")
      .audience(Audience::all)
      .idempotent()
      .untrusted()
      .prompt("Run it after your edits, and before you say that the work is done. Only `passed` is a pass.")
      .set("rendersForModels", true);
  module.service(run_service, run_all);
  module.service(trial, run_as_trial);
}

}  // namespace tenon::checks
