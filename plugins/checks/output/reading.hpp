// Finds problems and test counts in what compilers, linters and test runners print.
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "output/scanner.hpp"

namespace tenon::checks {

using Lines = std::span<const std::string_view>;

struct Reading {
  std::vector<Problem> problems;
  std::optional<TestCounts> tests;
  /// A runner said so, which for some is an error.
  bool found_no_tests = false;
  /// Where the programs may have run, for the relative paths that they print.
  std::vector<std::string> folders;

  void add(Problem problem, std::string_view message, std::string_view test = {});
  void count(const TestCounts& more);
  void count_none() {
    count({});
    found_no_tests = true;
  }
};

struct Project {
  std::filesystem::path root;
  /// Takes a path relative to the root.
  std::function<bool(const std::string&)> has_file;
};

/// Drops colours and other escapes, and all of a line that a carriage return wrote over.
std::string without_terminal_codes(std::string_view output);

/// A command may run anything, so every format is tried.
Reading read_output(std::string_view command, std::string_view plain_output, const Project& project);

void read_compilers(Lines lines, Reading& reading);
void read_cmake(Lines lines, Reading& reading);
void read_cargo(Lines lines, Reading& reading);
void read_javascript(Lines lines, Reading& reading);
void read_python(Lines lines, Reading& reading);
void read_go(Lines lines, Reading& reading);

/// The counts of CTest alone, which leave out what a runner inside one of its tests reports.
std::optional<TestCounts> ctest_counts(Lines lines);

/// The first line after `at` that is not empty, trimmed.
std::string_view text_after(Lines lines, std::size_t at);

}  // namespace tenon::checks
