#include "output/reading.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace tenon::checks {
namespace {

constexpr std::size_t longest_message = 500;

/// The lines of one package's script, where pnpm or turbo put its name before each. "" has the others.
std::map<std::string_view, std::vector<std::string_view>> streams_of(std::string_view output) {
  std::map<std::string_view, std::vector<std::string_view>> streams;
  for (const auto line : split(output, '\n')) {
    // pnpm starts one with "packages/a test$ vitest", and turbo with "a:test: cache miss, executing".
    const auto start = line.substr(0, std::min(line.find("$ "), line.find(": cache ")));
    const bool announces =
        line.substr(start.size()).starts_with('$')
            ? std::ranges::count(start, ' ') == 1 && !start.starts_with(' ') && !start.ends_with(' ')
            : contains(start, ":") && !contains(start, " ");
    if (start.size() < line.size() && announces) streams[start];
    const auto name =
        line.substr(0, line.ends_with(':') ? std::min(line.find(": "), line.size() - 1) : line.find(": "));
    const auto stream = name.empty() || name.size() == line.size() ? streams.end() : streams.find(name);
    if (stream == streams.end()) {
      streams[""].push_back(line);
    } else {
      stream->second.push_back(line.substr(std::min(line.size(), name.size() + 2)));
    }
  }
  return streams;
}

Reading read_stream(Lines lines) {
  Reading reading;
  for (const auto reader : {read_compilers, read_cmake, read_cargo, read_javascript, read_python, read_go}) {
    reader(lines, reading);
  }
  if (const auto outer = ctest_counts(lines); outer && outer->failed > 0) reading.tests = outer;
  return reading;
}

/// Any word of the command may be a folder that it changes to, or a manifest in one.
std::vector<std::string> folders_named_in(std::string_view command) {
  std::vector<std::string> folders;
  for (const auto word : split(command, ' ')) {
    const std::filesystem::path path(trim(word.substr(word.find('=') + 1), "'\"();"));
    folders.push_back(path.has_extension() ? path.parent_path() : path);
  }
  return folders;
}

std::string locate(const std::string& file, const std::vector<std::string>& folders, const Project& project) {
  const auto from_root = [&](const std::string& folder) {
    const auto whole = (project.root / folder / file).lexically_normal();
    const auto relative = whole.lexically_relative(project.root);
    return relative.empty() || *relative.begin() == ".." ? whole.string() : relative.string();
  };
  for (const auto& folder : folders) {
    if (auto path = from_root(folder); !path.starts_with('/') && project.has_file(path)) return path;
  }
  const auto path = from_root("");
  return path.starts_with('/') ? file : path;
}

}  // namespace

void Reading::add(Problem problem, std::string_view message, std::string_view test) {
  message = trim(message);
  problem.message = message.size() > longest_message ? concat(message.substr(0, longest_message), "...")
                                                     : std::string(message);
  if (!test.empty()) problem.test = trim(test);
  problems.push_back(std::move(problem));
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

std::string without_terminal_codes(std::string_view output) {
  std::string plain;
  std::size_t line_start = 0;
  for (std::size_t i = 0; i < output.size(); ++i) {
    const auto rest = output.substr(i);
    if (rest.starts_with("\033[")) {
      for (i += 2; i < output.size() && output[i] >= ' ' && output[i] < '@';) ++i;
    } else if (rest.starts_with("\033]")) {
      // A link or a title ends with a bell, or with an escape and a backslash.
      i = std::min(output.find_first_of("\a\033\n", i + 2), output.size());
      if (output.substr(i).starts_with("\033\\")) ++i;
    } else if (rest.front() == '\r') {
      if (rest.size() > 1 && rest[1] != '\n') plain.resize(line_start);
    } else if (rest.front() != '\033') {
      plain += rest.front();
      if (rest.front() == '\n') line_start = plain.size();
    }
  }
  return plain;
}

Reading read_output(std::string_view command, std::string_view plain_output, const Project& project) {
  constexpr std::size_t most_folders = 32;
  Reading all;
  std::set<std::string> seen;
  for (const auto& [name, lines] : streams_of(plain_output)) {
    Reading reading = read_stream(lines);
    if (reading.tests) all.count(*reading.tests);
    all.found_no_tests |= reading.found_no_tests;

    std::vector<std::string> folders{std::string(name.substr(0, name.find(' ')))};
    for (const auto& more : {reading.folders, folders_named_in(command)}) {
      for (const auto& folder : more) {
        if (folders.size() < most_folders && !has(folders, folder)) folders.push_back(folder);
      }
    }
    std::map<std::string, std::string> located;
    for (Problem& problem : reading.problems) {
      if (problem.file) {
        const auto [known, added] = located.try_emplace(*problem.file);
        if (added) known->second = locate(*problem.file, folders, project);
        problem.file = known->second;
      }
      // A header's fault is printed for each file that includes it, and Jest lists failures twice.
      const auto key = concat(problem.file.value_or(""), ':', problem.line.value_or(0), ':',
                              problem.column.value_or(0), problem.test.value_or(""), problem.message);
      if (seen.insert(key).second) all.problems.push_back(std::move(problem));
    }
  }
  return all;
}

}  // namespace tenon::checks
