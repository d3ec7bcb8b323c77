#include "output/reading.hpp"

#include <algorithm>
#include <set>

#include "output/sections.hpp"

namespace tenon::checks {
namespace {

constexpr std::size_t longest_message = 500;

Reading read_section(Lines lines) {
  Reading reading;
  for (const auto reader :
       {read_compilers, read_cmake,   read_cargo,  read_javascript, read_mocha, read_jasmine, read_ava,
        read_bun,       read_deno,    read_python, read_go,         read_maven, read_gradle,  read_dotnet,
        read_ruby,      read_phpunit, read_exunit, read_zig,        read_swift, read_meson}) {
    reading.folders.clear();
    reader(lines, reading);
  }
  if (const auto outer = ctest_counts(lines); outer && outer->failed > 0) reading.tests = outer;
  return reading;
}

}  // namespace

void Reading::add(Problem problem, std::string_view message, std::string_view test) {
  message = trim(message);
  problem.message = message.size() > longest_message ? concat(message.substr(0, longest_message), "...")
                                                     : std::string(message);
  if (!test.empty()) problem.test = trim(test);
  problems.push_back(std::move(problem));
  folders_of_problems.push_back(folders);
}

void Reading::count(const TestCounts& more) {
  const TestCounts before = tests.value_or(TestCounts{});
  tests = TestCounts{before.passed + more.passed, before.failed + more.failed, before.skipped + more.skipped};
}

std::string_view text_after(Lines lines, std::size_t at) {
  for (++at; at < lines.size(); ++at) {
    if (!trim(lines[at]).empty()) return trim(lines[at]);
  }
  return {};
}

std::string_view numbered_title(std::string_view text) {
  Scanner line{text};
  return line.skip().number() && line.take(") ") ? trim(line.rest) : "";
}

std::string without_terminal_codes(std::string_view output) {
  std::string plain;
  plain.reserve(output.size());
  std::size_t line_start = 0;
  std::size_t escape = output.find('\033');
  std::size_t carriage_return = output.find('\r');
  for (std::size_t i = 0; i < output.size(); ++i) {
    if (escape < i) escape = output.find('\033', i);
    if (carriage_return < i) carriage_return = output.find('\r', i);
    const auto rest = output.substr(i);
    if (const auto text = rest.substr(0, std::min(escape, carriage_return) - i); !text.empty()) {
      if (const auto end = text.rfind('\n'); end != std::string_view::npos)
        line_start = plain.size() + end + 1;
      plain += text;
      i += text.size() - 1;
    } else if (rest.starts_with("\033[")) {
      for (i += 2; i < output.size() && output[i] >= ' ' && output[i] < '@';) ++i;
    } else if (rest.starts_with("\033]")) {
      // A link or a title ends with a bell, or with an escape and a backslash.
      i = std::min(output.find_first_of("\a\033\n", i + 2), output.size());
      if (output.substr(i).starts_with("\033\\")) ++i;
    } else if (rest.front() == '\r' && rest.size() > 1 && rest[1] != '\n') {
      plain.resize(line_start);
    }
  }
  return plain;
}

Reading read_output(std::string_view command, std::string_view plain_output, const Project& project) {
  Reading all;
  // Where no project or module can have tests, these succeed without a word on them.
  const bool maven = command.ends_with("mvn test") || command.ends_with("mvnw test");
  if (contains(command, "dotnet test") || (maven && contains(plain_output, "BUILD SUCCESS"))) all.count({});
  Locator locator(project, command);
  std::set<std::string> seen;
  for (const Section& section : sections_of(plain_output, project)) {
    Reading reading = read_section(section.lines);
    if (reading.tests) all.count(*reading.tests);
    all.found_no_tests |= reading.found_no_tests;
    for (std::size_t i = 0; i < reading.problems.size(); ++i) {
      Problem& problem = reading.problems[i];
      if (problem.file)
        problem.file = locator.locate(*problem.file, section.folder, reading.folders_of_problems[i]);
      // A header's fault is printed for each file that includes it, and Jest lists failures twice.
      const auto key = concat(problem.file.value_or(""), ':', problem.line.value_or(0), ':',
                              problem.column.value_or(0), problem.test.value_or(""), problem.message);
      if (seen.insert(key).second) all.problems.push_back(std::move(problem));
    }
  }
  return all;
}

}  // namespace tenon::checks
