// pytest, unittest and Ruff.

#include "output/reading.hpp"

namespace tenon::checks {
namespace {

bool is_library_code(std::string_view file) {
  return contains(file, "-packages/") || contains(file, "/lib/python") || file.starts_with('<');
}

/// File "FILE", line LINE
std::optional<Problem> traceback_frame(Scanner line) {
  line.take("E");
  const auto file = line.skip().take("File \"") ? line.until("\", line ") : std::nullopt;
  if (!file) return std::nullopt;
  return Problem{std::string(*file), line.number()};
}

/// "_____ TITLE _____", whose rules shrink to one character beside a long title.
std::string_view pytest_title(std::string_view text, char rule) {
  if (!text.starts_with(rule) || !text.ends_with(rule) || trim(text, concat(rule, ' ')).empty()) return {};
  const auto title = trim(text, {&rule, 1});
  return title.starts_with(' ') && title.ends_with(' ') ? trim(title) : std::string_view();
}

/// The deepest place in the project's own code, and the first line of the last error.
void read_pytest_failure(Lines lines, std::size_t at, Reading& reading) {
  const auto title = pytest_title(lines[at], '_');
  Problem problem;
  std::string_view message;
  bool in_error = false;
  for (++at; at < lines.size() && pytest_title(lines[at], '_').empty() && !lines[at].starts_with("===");
       ++at) {
    if (pytest_title(lines[at], '-').starts_with("Captured ")) break;
    Scanner line{lines[at]};
    auto place = traceback_frame(line);
    if (!place && !line.rest.starts_with("E ")) place = line.place();
    if (place && !is_library_code(*place->file)) problem = *place;
    const bool error_line = line.take("E ");
    if (error_line && (!in_error || line.skip().rest.starts_with("SyntaxError"))) message = line.rest;
    in_error = error_line;
  }
  reading.add(problem, message.empty() ? "it failed" : message,
              title.starts_with("ERROR collecting") ? "" : title);
}

void read_pytest_counts(std::string_view text, Reading& reading) {
  const auto summary = trim(text, "= ");
  const auto time = summary.rfind(" in ");
  if (time == std::string_view::npos || !Scanner{summary.substr(time + 4)}.number()) return;
  if (summary.starts_with("no tests ran in ")) return reading.count_none();
  Scanner line{summary};
  if (!line.number() || !line.take(" ")) return;
  const auto first = line.rest.substr(0, line.rest.find_first_of(", "));
  if (first == "deselected" || first.starts_with("warning")) return reading.count_none();
  if (!has(std::array{"passed", "failed", "skipped", "error", "errors", "xfailed", "xpassed"}, first)) return;
  reading.count({count_of(summary, "passed") + count_of(summary, "xpassed"),
                 count_of(summary, "failed") + count_of(summary, "error"),
                 count_of(summary, "skipped") + count_of(summary, "xfailed")});
}

void read_unittest(Lines lines, std::size_t at, Reading& reading) {
  Scanner line{lines[at]};
  if (at > 0 && lines[at - 1].starts_with("==========") && (line.take("FAIL: ") || line.take("ERROR: "))) {
    Problem problem;
    const auto comes_before_error = [](std::string_view text) {
      return text.starts_with(' ') || text.starts_with("Traceback") ||
             text.starts_with("ImportError: Failed to import test module");
    };
    for (at += 2; at < lines.size() && comes_before_error(lines[at]); ++at) {
      const auto frame = traceback_frame({lines[at]});
      if (frame && !is_library_code(*frame->file)) problem = *frame;
    }
    return reading.add(problem, at < lines.size() ? lines[at] : "it failed",
                       line.rest.substr(0, line.rest.find(" (")));
  }
  const auto total = line.take("Ran ") ? line.number() : std::nullopt;
  if (!total || !(line.take(" tests in ") || line.take(" test in "))) return;
  if (*total == 0) return reading.count_none();
  const auto number_of = [&](std::string_view key) { return number_after(text_after(lines, at), key); };
  reading.count_total(*total, number_of("(failures=") + number_of("errors="), number_of("skipped="));
}

bool starts_with_rule_code(Scanner line) {
  const auto letters = line.rest.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  if (letters == 0 || letters == std::string_view::npos) return line.take("invalid-syntax: ");
  line.rest.remove_prefix(letters);
  return line.number() && line.take(" ");
}

/// CODE MESSAGE above " --> FILE:LINE:COLUMN", or as Flake8 has it, FILE:LINE:COLUMN: CODE MESSAGE
void read_ruff(Lines lines, std::size_t at, Reading& reading) {
  Scanner line{lines[at]};
  const bool below = at > 0 && line.skip().take("--> ");
  const auto problem = line.place();
  if (!problem || !problem->file->ends_with(".py") || !(below || line.take(": "))) return;
  const auto message = below ? lines[at - 1] : line.rest;
  if (starts_with_rule_code({message})) reading.add(*problem, message);
}

}  // namespace

void read_python(Lines lines, Reading& reading) {
  std::string_view section;
  bool described = false;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    Scanner line{lines[at]};
    if (const auto title = pytest_title(line.rest, '='); !title.empty()) section = title;
    read_pytest_counts(line.rest, reading);
    read_unittest(lines, at, reading);
    read_ruff(lines, at, reading);
    if ((section == "FAILURES" || section == "ERRORS") && !pytest_title(line.rest, '_').empty()) {
      read_pytest_failure(lines, at, reading);
      described = true;
    } else if (!described && section == "short test summary info" &&
               (line.take("FAILED ") || line.take("ERROR "))) {
      // With --tb=no this is all that there is.
      const auto file = line.until("::");
      const auto test = line.until(" - ");
      if (file) reading.add({std::string(*file)}, test ? line.rest : "it failed", test.value_or(line.rest));
    } else if (line.take("rootdir: ")) {
      reading.folders = {std::string(line.rest.substr(0, line.rest.find(", ")))};
    }
  }
}

}  // namespace tenon::checks
