#include "loop/failures.hpp"

#include <set>

namespace tenon::agent {
namespace {

struct CheckFailure {
  std::string identity;
  std::string shown;
};

bool has_failed(const checks::Check& check) {
  return check.status == checks::Status::failed || check.status == checks::Status::timed_out;
}

/// Without the words that differ from run to run: addresses, durations and temporary paths.
std::string steady_words(std::string_view text) {
  std::string steady;
  for (const auto word : split(text, ' ')) {
    const auto last = word.find_last_of("0123456789");
    const auto unit = last == std::string_view::npos ? "" : trim(word.substr(last + 1), ".,;:)]\n");
    if (!contains(word, "0x") && !contains(word, "/tmp/") && unit != "s" && unit != "ms")
      (steady += word) += ' ';
  }
  return steady;
}

/// Numbers are left out, since line numbers move.
std::set<std::string> steady_lines(const checks::Check& check) {
  std::set<std::string> lines;
  for (const auto line : split(check.output, '\n')) {
    std::string steady = steady_words(line);
    std::erase_if(steady, [](char it) { return it == ' ' || (it >= '0' && it <= '9'); });
    lines.insert(std::move(steady));
  }
  return lines;
}

/// For a checker whose output names no problem that Tenon can read.
bool fails_in_other_words(const checks::Check& before, const checks::Check& after) {
  const auto is_error = [](const checks::Problem& it) { return it.severity == checks::Severity::error; };
  return before.status == checks::Status::failed && after.status == checks::Status::failed &&
         std::ranges::none_of(after.problems, is_error) &&
         !std::ranges::includes(steady_lines(before), steady_lines(after));
}

std::vector<CheckFailure> failures_in(const checks::Check& check) {
  std::vector<CheckFailure> failures;
  if (!has_failed(check)) return failures;
  for (const checks::Problem& problem : check.problems) {
    if (problem.severity != checks::Severity::error) continue;
    const auto place =
        problem.file ? concat(*problem.file, problem.line ? concat(':', *problem.line) : "", ": ") : "";
    failures.push_back({problem.test ? concat("test\n", *problem.test, '\n', steady_words(problem.message))
                                     : concat(problem.file.value_or(""), '\n', problem.message),
                        concat(place, problem.test ? concat(*problem.test, ": ") : "", problem.message)});
  }
  if (failures.empty() || check.status == checks::Status::timed_out) {
    const auto how = check.status == checks::Status::timed_out
                         ? "timed out"
                         : concat("ended with status ", check.exit_status);
    failures.push_back({how, concat('`', check.command, "` ", how)});
  }
  return failures;
}

std::string own_command(const checks::Check& check) {
  return check.instead_of.value_or(check.command);
}

std::uint64_t failure_count(const checks::Check& check) {
  return std::max(check.errors, check.tests ? check.tests->failed : 0);
}

/// Whether a check may test that file: it runs in a folder above, and is no other language's runner.
bool may_test(const checks::Check& check, const std::string& file) {
  struct Language {
    std::string_view runners;
    std::string_view extensions;
  };
  constexpr std::array<Language, 4> languages{
      {{" npm pnpm yarn bun deno node npx ", " .js .jsx .mjs .cjs .ts .tsx .mts "},
       {" uv poetry pipenv pdm hatch pytest python python3 ", " .py "},
       {" cargo ", " .rs "},
       {" go ", " .go "}}};
  std::string_view command = check.command;
  if (const auto end = command.find(" && "); command.starts_with("cd ") && end != std::string_view::npos) {
    if (!file.starts_with(concat(trim(command.substr(3, end - 3), "'"), '/'))) return false;
    command.remove_prefix(end + 4);
  }
  const auto runner = std::ranges::find_if(languages, [&](const Language& it) {
    return contains(it.runners, concat(' ', command.substr(0, command.find(' ')), ' '));
  });
  const auto written = std::ranges::find_if(languages, [&](const Language& it) {
    return contains(it.extensions, concat(' ', std::filesystem::path(file).extension().native(), ' '));
  });
  return runner == written || runner == languages.end() || written == languages.end();
}

std::size_t depth_of(const checks::Check& check) {
  return check.command.starts_with("cd ") ? check.command.find(" && ") : 0;
}

}  // namespace

std::optional<Error> why_unchecked(const checks::Report& report,
                                   const std::vector<workspace::Changed>& changed) {
  for (const checks::Check& missing : report.checks) {
    if (!missing.missing_program) continue;
    // A linter's pass does not stand in for the tests.
    const auto stands_in = [&](const checks::Check& it) {
      return it.status == checks::Status::passed &&
             (it.tests || contains(it.command, "test") || !contains(missing.command, "test"));
    };
    const auto is_untested = [&](const workspace::Changed& file) {
      return !file.build_output && may_test(missing, file.path) &&
             std::ranges::none_of(report.checks, [&](const checks::Check& it) {
               return stands_in(it) && may_test(it, file.path) && depth_of(it) >= depth_of(missing);
             });
    };
    if (std::ranges::any_of(report.checks, stands_in) && std::ranges::none_of(changed, is_untested)) continue;
    return Error{
        Code::unavailable,
        concat('`', missing.command, "` needs ", *missing.missing_program, ", which is not installed"),
        "`tenon doctor` says how to get it."};
  }
  return std::nullopt;
}

Validation compare_reports(const std::optional<checks::Report>& before, const checks::Report& after) {
  Validation found{after.status};
  const auto earlier = before ? before->checks : std::vector<checks::Check>();
  for (const checks::Check& check : after.checks) {
    const auto old = std::ranges::find(earlier, own_command(check), own_command);
    std::multiset<std::string> known;
    for (auto& failure : old != earlier.end() ? failures_in(*old) : std::vector<CheckFailure>())
      known.insert(std::move(failure.identity));
    if (old != earlier.end() && fails_in_other_words(*old, check)) known.clear();
    const auto new_before = found.new_failures.size();
    for (auto& [identity, shown] : failures_in(check)) {
      const bool was_there = static_cast<bool>(known.extract(identity));
      (was_there ? found.old_failures : found.new_failures).push_back(std::move(shown));
    }
    if (old == earlier.end() || found.new_failures.size() > new_before) continue;
    // A report lists only the first problems, but counts them all.
    if (has_failed(check) && failure_count(check) > failure_count(*old))
      found.new_failures.push_back(concat('`', check.command, "` has ", failure_count(check),
                                          " failures, and had ", failure_count(*old)));
    if (check.status == checks::Status::nothing_ran && old->status != checks::Status::nothing_ran)
      found.new_failures.push_back(
          concat('`', check.command, "` no longer ",
                 check.missing_program ? "finds " + *check.missing_program : "runs any test"));
  }
  // Taking the checks away is no way to pass them.
  if (after.checks.empty() && !earlier.empty())
    found.new_failures.push_back(
        concat('`', earlier.front().command, "` is no longer a check of the project"));
  return found;
}

}  // namespace tenon::agent
