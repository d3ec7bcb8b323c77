// Finds problems and test counts in what compilers, linters and test runners print.
#pragma once

#include <span>

#include "output/paths.hpp"
#include "output/scanner.hpp"

namespace tenon::checks {

using Lines = std::span<const std::string_view>;

struct Reading {
  std::vector<Problem> problems;
  std::optional<TestCounts> tests;
  /// A runner said so, and is one that exits with an error for it.
  bool found_no_tests = false;
  /// Where the file of the next problem may lie, best first. A reader sets it as it goes.
  std::vector<std::string> folders;
  /// What `folders` was for each of the problems.
  std::vector<std::vector<std::string>> folders_of_problems;

  void add(Problem problem, std::string_view message, std::string_view test = {});
  /// With no counts, it records that a runner ran.
  void count(const TestCounts& more);
  /// For a runner that gives the total, and not the tests that passed.
  void count_total(std::uint64_t total, std::uint64_t failed, std::uint64_t skipped) {
    count({total - std::min(total, failed + skipped), failed, skipped});
  }
  void count_none() {
    count({});
    found_no_tests = true;
  }
};

/// Drops colours and other escapes, and all of a line that a carriage return wrote over.
std::string without_terminal_codes(std::string_view output);

/// A command may run anything, so every format is tried.
Reading read_output(std::string_view command, std::string_view plain_output, const Project& project);

void read_compilers(Lines lines, Reading& reading);
void read_cmake(Lines lines, Reading& reading);
void read_cargo(Lines lines, Reading& reading);
void read_javascript(Lines lines, Reading& reading);
void read_mocha(Lines lines, Reading& reading);
void read_jasmine(Lines lines, Reading& reading);
void read_ava(Lines lines, Reading& reading);
void read_bun(Lines lines, Reading& reading);
void read_deno(Lines lines, Reading& reading);
void read_python(Lines lines, Reading& reading);
void read_go(Lines lines, Reading& reading);
void read_maven(Lines lines, Reading& reading);
void read_gradle(Lines lines, Reading& reading);
void read_dotnet(Lines lines, Reading& reading);
void read_ruby(Lines lines, Reading& reading);
void read_phpunit(Lines lines, Reading& reading);
void read_exunit(Lines lines, Reading& reading);
void read_zig(Lines lines, Reading& reading);
void read_swift(Lines lines, Reading& reading);
void read_meson(Lines lines, Reading& reading);

/// The place in a JavaScript stack frame, if it is in the project's own code: "at f (FILE:1:2)", "❯ f
/// FILE:1:2".
std::optional<Problem> own_frame(std::string_view text);

/// The counts of CTest alone, which leave out what a runner inside one of its tests reports.
std::optional<TestCounts> ctest_counts(Lines lines);

/// The first line after `at` that is not empty, trimmed.
std::string_view text_after(Lines lines, std::size_t at);

/// The TITLE of "  1) TITLE", or "".
std::string_view numbered_title(std::string_view text);

/// The first place that `frame` finds in the lines after `at`, before one that `ends` the failure.
template <class Frame, class End>
std::optional<Problem> place_after(Lines lines, std::size_t at, Frame frame, End ends) {
  constexpr std::size_t longest_failure = 500;
  for (const auto text : lines.subspan(at + 1, std::min(lines.size() - at - 1, longest_failure))) {
    if (ends(text)) break;
    if (auto place = frame(text)) return place;
  }
  return std::nullopt;
}

inline bool is_numbered(std::string_view text) {
  return !numbered_title(text).empty();
}

}  // namespace tenon::checks
