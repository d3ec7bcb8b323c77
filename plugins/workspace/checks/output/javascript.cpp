// tsc, ESLint, Vitest, Jest and Node's own test runner.

#include "output/reading.hpp"

namespace tenon::checks {
namespace {

/// FILE(LINE,COLUMN): error TS1: MESSAGE, or with --pretty FILE:LINE:COLUMN - error TS1: MESSAGE
void read_tsc(std::string_view text, Reading& reading) {
  const auto start = text.find("error TS");
  if (start == std::string_view::npos) return;
  const auto message = text.substr(start + std::string_view("error ").size());
  const auto place = text.substr(0, start);
  if (place.empty()) return reading.add({}, message);
  if (place.ends_with("): ")) {
    if (const auto problem = bracketed_place(place)) reading.add(*problem, message);
  } else if (const auto problem = Scanner{place}.place(); problem && place.ends_with(" - ")) {
    reading.add(*problem, message);
  }
}

/// "  LINE:COLUMN  error  MESSAGE  RULE", below the file's name.
void read_eslint(Scanner line, std::string_view file, Reading& reading) {
  if (file.empty() || !line.take(" ")) return;
  Problem problem{std::string(file), line.skip().number()};
  if (problem.line && line.take(":")) problem.column = line.number();
  if (!problem.column) return;
  if (line.skip().take("warning ")) {
    problem.severity = Severity::warning;
  } else if (!line.take("error ")) {
    return;
  }
  const auto message = line.skip().until("  ");
  reading.add(problem, message ? concat(*message, " [", trim(line.rest), ']') : line.rest);
}

bool starts_failure(std::string_view text) {
  return text.starts_with(" FAIL  ") || text.starts_with("  ● ");
}

/// A heading, the error's message, and somewhere below them its stack.
void read_failure(Lines lines, std::size_t at, std::string_view file, std::string_view test,
                  Reading& reading) {
  // Vitest lists all the tests that failed with one error above it.
  const std::size_t last_near = std::min(lines.size(), at + 500);
  while (at + 1 < last_near && starts_failure(lines[at + 1])) ++at;
  std::string message(text_after(lines, at));
  std::optional<Problem> problem;
  for (++at; at < last_near && !problem && !starts_failure(lines[at]) && !lines[at].starts_with("FAIL ");
       ++at) {
    const auto text = trim(lines[at]);
    if (text.starts_with("Expected: ") || text.starts_with("Received: ")) message += concat("; ", text);
    problem = own_frame(text);
  }
  if (!problem) problem = file.empty() ? Problem{} : Problem{std::string(file)};
  reading.add(*problem, message, test);
}

/// "not ok 2 - NAME", with a block of YAML below it.
void read_tap_failure(Lines lines, std::size_t at, Reading& reading) {
  Scanner heading{lines[at]};
  if (!heading.skip().take("not ok ") || !heading.until(" - ") || contains(heading.rest, " # TODO")) return;
  Problem problem;
  std::string_view message = "it failed";
  for (++at; at < lines.size() && lines[at].starts_with(' ') && trim(lines[at]) != "..." &&
             !contains(lines[at], "ok ");
       ++at) {
    Scanner line{trim(lines[at])};
    if (line.take("location: '")) problem = line.place().value_or(problem);
    if (line.take("error: ")) message = line.rest == "|-" ? text_after(lines, at) : trim(line.rest, "'");
  }
  reading.add(problem, message, heading.rest);
}

void read_javascript_counts(std::string_view text, Reading& reading) {
  Scanner line{trim(text)};
  if (line.rest.starts_with("No test files found") || line.rest.starts_with("No tests found")) {
    reading.count_none();
  } else if ((line.take("Tests  ") && (line.rest.ends_with(')') || line.rest == "no tests")) ||
             (line.take("Tests: ") && line.rest.ends_with(" total"))) {
    reading.count({count_of(text, "passed"), count_of(text, "failed"),
                   count_of(text, "skipped") + count_of(text, "todo")});
  } else if (line.take("# ") || line.take("ℹ ")) {
    const auto what = line.until(" ").value_or("");
    const auto number = line.number();
    if (!number || !line.rest.empty()) return;
    if (what == "pass") reading.count({.passed = *number});
    if (what == "fail" || what == "cancelled") reading.count({.failed = *number});
    if (what == "skipped" || what == "todo") reading.count({.skipped = *number});
  }
}

}  // namespace

std::optional<Problem> own_frame(std::string_view text) {
  Scanner line{trim(text)};
  if (line.take("at ")) {
    if (!line.until(" (")) line.take("async ");
  } else if (line.take("❯ ")) {
    if (const auto space = line.rest.find(' '); space < line.rest.find_first_of("/:")) line.until(" ");
  } else {
    return std::nullopt;
  }
  return contains(line.rest, "node_modules/") ? std::nullopt : line.place();
}

void read_javascript(Lines lines, Reading& reading) {
  std::string_view last_heading;
  std::string_view jest_file;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    Scanner line{lines[at]};
    read_tsc(line.rest, reading);
    read_eslint(line, last_heading, reading);
    read_tap_failure(lines, at, reading);
    read_javascript_counts(line.rest, reading);
    if (!line.rest.starts_with(' ')) last_heading = line.rest;
    if (line.take("FAIL ")) {
      jest_file = line.rest.substr(0, line.rest.find(" ("));
    } else if (line.take("  ● ") && line.rest != "Console" && !jest_file.empty()) {
      read_failure(lines, at, jest_file, line.rest, reading);
    } else if (line.take(" FAIL  ")) {
      const auto file = line.until(" > ");
      read_failure(lines, at, file.value_or(line.rest.substr(0, line.rest.find(" ["))), file ? line.rest : "",
                   reading);
    } else if (line.take(" RUN  v") && line.until(" ")) {
      reading.folders = {std::string(trim(line.rest))};
    }
  }
}

}  // namespace tenon::checks
