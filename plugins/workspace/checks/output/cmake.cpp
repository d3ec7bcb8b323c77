// CMake's own errors, and CTest.

#include "output/reading.hpp"

namespace tenon::checks {
namespace {

/// CMake Error at FILE:LINE (COMMAND):
void read_cmake_error(Lines lines, std::size_t at, Reading& reading) {
  Scanner line{lines[at]};
  if (line.take("CMake Error: ")) return reading.add({}, line.rest);
  const auto problem = line.take("CMake Error at ") ? line.place() : std::nullopt;
  if (!problem) return;
  std::string message;
  for (++at; at < lines.size() && (lines[at].empty() || lines[at].starts_with("  ")); ++at) {
    if (!lines[at].empty()) message += concat(trim(lines[at]), ' ');
  }
  reading.add(*problem, message);
}

/// Calls `visit(name, outcome)` for each "  2 - NAME (OUTCOME)" after the heading.
template <class Visitor>
void for_each_listed_test(Lines lines, std::string_view heading, Visitor visit) {
  bool listing = false;
  for (const auto text : lines) {
    Scanner line{text};
    if (!listing || !line.skip().number() || !line.take(" - ") || !contains(line.rest, " (")) {
      listing = text == heading;
      continue;
    }
    // Newer versions put the test's labels after it.
    const auto open = line.rest.rfind(" (");
    const auto outcome = line.rest.substr(open + 2);
    visit(line.rest.substr(0, open), outcome.substr(0, outcome.find(')')));
  }
}

}  // namespace

std::optional<TestCounts> ctest_counts(Lines lines) {
  Reading reading;
  for (const auto text : lines) {
    Scanner line{text};
    if (!line.number() || !line.take("% tests passed")) continue;
    const auto failed = count_of(line.rest, "tests failed");
    const std::uint64_t total = line.until("out of ") ? line.number().value_or(0) : 0;
    reading.count({total - std::min(total, failed), failed});
  }
  if (!reading.tests) return std::nullopt;
  for_each_listed_test(lines,
                       "The following tests did not run:", [&](std::string_view, std::string_view why) {
                         ++reading.tests->skipped;
                         // The summary leaves out the disabled tests, but counts the skipped ones as passed.
                         if (why == "Skipped" && reading.tests->passed > 0) --reading.tests->passed;
                       });
  return reading.tests;
}

void read_cmake(Lines lines, Reading& reading) {
  for (std::size_t at = 0; at < lines.size(); ++at) {
    read_cmake_error(lines, at, reading);
    if (lines[at] == "No tests were found!!!" || lines[at] == "No test configuration file found!") {
      reading.count_none();
    }
  }
  if (const auto counts = ctest_counts(lines)) reading.count(*counts);
  for_each_listed_test(lines,
                       "The following tests FAILED:", [&](std::string_view name, std::string_view outcome) {
                         reading.add({}, outcome, name);
                       });
}

}  // namespace tenon::checks
