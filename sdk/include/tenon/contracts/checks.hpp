// The `checks` module: runs the project's validation commands, and tells what they found.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tenon/link.hpp"

namespace tenon::checks {

enum class Status : std::uint8_t { passed, failed, timed_out, nothing_ran };
constexpr auto names_of(Status /*any*/) {
  return std::array{"passed", "failed", "timed_out", "nothing_ran"};
}

enum class Severity : std::uint8_t { error, warning };
constexpr auto names_of(Severity /*any*/) {
  return std::array{"error", "warning"};
}
constexpr Severity fallback_of(Severity /*any*/) {
  return Severity::warning;
}

struct Problem {
  std::optional<std::string> file;
  std::optional<std::uint32_t> line;
  std::optional<std::uint32_t> column;
  std::string message;
  Severity severity = Severity::error;
  std::optional<std::string> test;

  bool operator==(const Problem&) const = default;

  static constexpr auto fields = tenon::fields(
      field("file", &Problem::file, "Relative to the project root, where it lies in the project"),
      field("line", &Problem::line), field("column", &Problem::column), field("message", &Problem::message),
      field("severity", &Problem::severity), field("test", &Problem::test, "The test that failed"));
};

struct TestCounts {
  std::uint64_t passed = 0;
  std::uint64_t failed = 0;
  std::uint64_t skipped = 0;

  static constexpr auto fields =
      tenon::fields(field("passed", &TestCounts::passed), field("failed", &TestCounts::failed),
                    field("skipped", &TestCounts::skipped));
};

struct Check {
  std::string command;
  Status status = Status::failed;
  int exit_status = 0;
  std::uint64_t duration_ms = 0;
  std::optional<TestCounts> tests;
  std::uint64_t errors = 0;
  std::uint64_t warnings = 0;
  std::vector<Problem> problems;
  std::string output;
  std::vector<std::string> notes;
  std::optional<std::string> missing_program;
  std::optional<std::string> instead_of;

  static constexpr auto fields = tenon::fields(
      field("command", &Check::command), field("status", &Check::status),
      field("exitStatus", &Check::exit_status), field("durationMs", &Check::duration_ms),
      field("tests", &Check::tests, "Absent where no known test runner reported"),
      field("errors", &Check::errors), field("warnings", &Check::warnings),
      field("problems", &Check::problems, "The first fifty, errors before warnings"),
      field("output", &Check::output, "The end of what it printed, unless it passed"),
      field("notes", &Check::notes,
            "Hints for refused writes and missing programs, and limits that were hit"),
      field("missingProgram", &Check::missing_program,
            "It could not run, since this is not installed and no alternative worked. The status is "
            "nothing_ran"),
      field("insteadOf", &Check::instead_of,
            "The project's own command, where its program is not installed and this one ran in its place"));
};

struct Report {
  Status status = Status::nothing_ran;
  std::vector<Check> checks;
  std::optional<std::vector<std::string>> unchecked;

  static constexpr auto fields =
      tenon::fields(field("status", &Report::status), field("checks", &Report::checks),
                    field("unchecked", &Report::unchecked, "Tests and builds that no check covers, and why"));
};

struct Options {
  std::optional<double> timeout_seconds;

  static constexpr auto fields =
      tenon::fields(field("timeoutSeconds", &Options::timeout_seconds,
                          "For each command; by default the setting sandbox.timeoutSeconds")
                        .range(0.001, 86400));
};

/// A check that fails is a result, not an error. The shell rules apply, so it may ask or refuse.
inline constexpr Service<Options, Report> run_service{"checks.run", "Runs the project's validation commands"};

struct Trial {
  bool baseline = false;
  static constexpr auto fields = tenon::fields(
      field("baseline", &Trial::baseline, "A recent report from another workspace session will do too"));
};

/// For checks that nobody asked for. They leave the user's files as they were. If nothing has changed since
/// they last ran in this workspace session, that report is given again.
inline constexpr Service<Trial, Report> trial{"checks.trial",
                                              "Runs the validation commands, and undoes their changes"};

}  // namespace tenon::checks
