#include "report.hpp"

#include <algorithm>

#include "output/absences.hpp"
#include "output/programs.hpp"

namespace tenon::checks {
namespace {

constexpr std::size_t most_problems = 50;
constexpr std::size_t kept_output = 4000;

std::uint64_t tests_run(const Check& check) {
  return check.tests ? check.tests->passed + check.tests->failed : 0;
}

Status status_of(const Run& run, const Check& check, const Reading& reading) {
  if (run.timed_out) return Status::timed_out;
  // A pipe or an `|| true` can hide a runner's exit status, but not its summary.
  if (check.tests && check.tests->failed > 0) return Status::failed;
  const bool no_tests = check.tests && tests_run(check) == 0;
  if (run.exit_status == 0) return no_tests ? Status::nothing_ran : Status::passed;
  return no_tests && reading.found_no_tests && check.errors == 0 ? Status::nothing_ran : Status::failed;
}

std::string end_of(std::string_view text) {
  if (text.size() <= kept_output) return std::string(text);
  text.remove_prefix(text.size() - kept_output);
  const auto line_end = text.find('\n');
  return concat("[...]\n", text.substr(line_end < kept_output / 2 ? line_end + 1 : 0));
}

std::string counts_text(const Check& check) {
  if (check.missing_program) return absence_of(*check.missing_program);
  std::vector<std::string> parts;
  const auto add = [&](std::uint64_t count, std::string_view one, std::string_view many) {
    if (count > 0) parts.push_back(concat(count, ' ', count == 1 ? one : many));
  };
  if (check.tests) {
    if (tests_run(check) == 0) parts.emplace_back("no test ran");
    add(check.tests->passed, "test passed", "tests passed");
    add(check.tests->failed, "failed", "failed");
    add(check.tests->skipped, "skipped", "skipped");
  }
  if (!check.tests || check.tests->failed == 0) add(check.errors, "error", "errors");
  add(check.warnings, "warning", "warnings");
  if (check.status == Status::failed) parts.push_back(concat("exit status ", check.exit_status));
  parts.push_back(concat(check.duration_ms / 1000, '.', check.duration_ms % 1000 / 100, " s"));
  return join(parts, ", ");
}

std::string problem_text(const Problem& problem) {
  std::string text = problem.file.value_or("");
  if (problem.line) text += concat(':', *problem.line);
  if (problem.column) text += concat(':', *problem.column);
  if (!text.empty()) text += ": ";
  return concat(text, problem.test.value_or(std::string(name_of(problem.severity))), ": ", problem.message);
}

}  // namespace

Check assess(const Run& run, const Project& project) {
  const std::string plain = without_terminal_codes(run.output);
  const Reading reading = read_output(run.command, plain, project);
  Check check{.command = std::string(run.command), .exit_status = run.exit_status, .tests = reading.tests};
  for (const auto severity : {Severity::error, Severity::warning}) {
    for (const Problem& problem : reading.problems) {
      if (problem.severity != severity) continue;
      ++(severity == Severity::error ? check.errors : check.warnings);
      if (check.problems.size() < most_problems) check.problems.push_back(problem);
    }
  }
  check.status = status_of(run, check, reading);
  const bool found_fault = check.errors > 0 || (check.tests && check.tests->failed > 0);
  if (!run.timed_out && !found_fault && (run.exit_status != 0 || tests_run(check) == 0))
    check.missing_program = missing_program(plain, run.exit_status);
  if (check.missing_program) check.status = Status::nothing_ran;
  if (const auto goal = run.command.substr(run.command.rfind(' ') + 1);
      check.status == Status::passed && run.command.starts_with("make ") && tests_run(check) == 0 &&
      contains(plain, concat("make: '", goal, "' is up to date."))) {
    check.status = Status::nothing_ran;
    check.notes.push_back(concat("make takes `", goal,
                                 "` for a file that is up to date. Add the line `.PHONY: ", goal,
                                 "` to the Makefile."));
  }
  if (check.status != Status::passed) check.output = end_of(plain);
  return check;
}

Status overall_status(const std::vector<Check>& checks) {
  const auto any = [&](Status status) {
    return std::ranges::find(checks, status, &Check::status) != checks.end();
  };
  if (any(Status::failed)) return Status::failed;
  if (any(Status::timed_out)) return Status::timed_out;
  // What such a check would have found is unknown, whatever the others found.
  if (std::ranges::any_of(checks, [](const Check& check) { return check.missing_program.has_value(); }))
    return Status::nothing_ran;
  // A linter's pass does not make up for a test command that ran nothing, but another runner's tests do.
  const bool tested = std::ranges::any_of(checks, [](const Check& check) { return tests_run(check) > 0; });
  return checks.empty() || (any(Status::nothing_ran) && !tested) ? Status::nothing_ran : Status::passed;
}

std::string report_text(const Report& report, bool with_all_output) {
  std::string text;
  for (const Check& check : report.checks) {
    text += concat(name_of(check.status), ": ", check.command, " (", counts_text(check), ")\n");
    for (const Problem& problem : check.problems) text += concat("  ", problem_text(problem), '\n');
    if ((with_all_output || check.errors == 0) && !trim(check.output).empty()) {
      for (const auto line : split(trim(check.output, "\n"), '\n')) text += concat("  | ", line, '\n');
    }
    for (const auto& note : check.notes) text += concat("  ", note, '\n');
  }
  if (report.checks.empty()) {
    text += "No validation command was found. Name yours in tenon.json, under project.validationCommands.\n";
  }
  for (const auto& gap : report.unchecked.value_or(std::vector<std::string>()))
    text += concat("Not checked: ", gap, '\n');
  return concat(text, "Status: ", name_of(report.status), '\n');
}

}  // namespace tenon::checks
