// Maven with Surefire, and Gradle.

#include <map>

#include "output/reading.hpp"

namespace tenon::checks {
namespace {

/// "at PACKAGE.CLASS.METHOD(FILE:LINE)", if it is in the project's own code. The package gives the file's
/// folder.
std::optional<Problem> own_java_frame(std::string_view text) {
  Scanner line{trim(text)};
  auto method = line.take("at ") ? line.until("(") : std::nullopt;
  auto problem = method ? line.place() : std::nullopt;
  if (!problem) return std::nullopt;
  method->remove_prefix(method->rfind('/') + 1);
  for (const auto library :
       split("java. jdk. sun. kotlin. junit. org.junit. org.opentest4j. org.assertj. org.hamcrest. "
             "org.mockito. org.testng. org.apache.maven. org.springframework. com.google.common.",
             ' ')) {
    if (method->starts_with(library)) return std::nullopt;
  }
  auto names = split(*method, '.');
  names.resize(names.size() - std::min<std::size_t>(names.size(), 2));
  names.push_back(*problem->file);
  problem->file = join(names, "/");
  return problem;
}

bool starts_surefire_failure(std::string_view text) {
  return text.ends_with("<<< FAILURE!") || text.ends_with("<<< ERROR!");
}

/// FILE:[LINE,COLUMN] MESSAGE
void read_maven_diagnostic(Scanner line, Severity severity, Reading& reading) {
  const auto file = line.until(":[");
  const auto number = file ? line.number() : std::nullopt;
  if (!number) return;
  const Problem problem{std::string(*file), number, line.take(",") ? line.number() : std::nullopt, "",
                        severity};
  if (line.take("] ")) reading.add(problem, line.rest);
}

/// The folder of ":app:core:test".
std::string gradle_project_folder(std::string_view task) {
  std::string folder(trim(task.substr(0, task.rfind(':')), ":"));
  std::ranges::replace(folder, ':', '/');
  return folder;
}

bool is_gradle_test_task(std::string_view name) {
  return name == "test" || name == "jvmTest" || name == "integrationTest" ||
         (name.starts_with("test") && name.ends_with("UnitTest"));
}

/// Gradle counts tests only where some fail, so a task that passes counts as one.
void count_gradle_tasks(const std::map<std::string_view, std::string_view>& outcomes, Reading& reading) {
  for (auto task = outcomes.begin(); task != outcomes.end(); ++task) {
    // In an Android project `test` only gathers the tasks of the variants.
    const auto next = std::next(task);
    if (next != outcomes.end() && next->first.starts_with(task->first) && next->first.ends_with("UnitTest"))
      continue;
    const bool passed = task->second.empty() || task->second == "UP-TO-DATE" || task->second == "FROM-CACHE";
    reading.count({.passed = passed ? 1U : 0U});
  }
}

}  // namespace

void read_maven(Lines lines, Reading& reading) {
  // Surefire gives counts for each class, and then for the module unless it dies first.
  Reading classes;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    Scanner line{lines[at]};
    const bool error = line.take("[ERROR] ");
    if (error || line.take("[WARNING] "))
      read_maven_diagnostic(line, error ? Severity::error : Severity::warning, reading);
    const bool informs = line.take("[INFO] ");
    const auto text = line.rest;
    if (informs && line.take("--- ") && line.until(" @ ")) {
      reading.folders = {std::string(trim(line.rest, " -"))};
      if (contains(text, "surefire") && contains(text, ":test ")) reading.count({});
    } else if (informs && (text == "No tests to run." || text == "Tests are skipped.")) {
      reading.count({});
    } else if (line.take("Tests run: ")) {
      const bool of_class = contains(text, "Time elapsed");
      if (!of_class) classes = {};
      (of_class ? classes : reading)
          .count_total(line.number().value_or(0),
                       number_after(text, "Failures:") + number_after(text, "Errors:"),
                       number_after(text, "Skipped:"));
    } else if (starts_surefire_failure(text)) {
      reading.add(place_after(lines, at, own_java_frame, starts_surefire_failure).value_or(Problem{}),
                  text_after(lines, at), trim(text.substr(0, text.find("Time elapsed")), " -"));
    }
  }
  if (classes.tests) reading.count(*classes.tests);
}

void read_gradle(Lines lines, Reading& reading) {
  std::map<std::string_view, std::string_view> outcomes;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const auto text = lines[at];
    Scanner line{text};
    if (line.take("> Task ")) {
      const auto task = line.rest.substr(0, line.rest.find(' '));
      reading.folders = {gradle_project_folder(task)};
      if (is_gradle_test_task(task.substr(task.rfind(':') + 1)))
        outcomes[task] = trim(line.rest.substr(task.size()));
    } else if (line.take("e: ")) {  // Kotlin's compiler.
      if (const auto problem = line.place()) reading.add(*problem, line.rest);
    } else if (!outcomes.empty() && text.ends_with(" FAILED") && contains(text, " > ")) {
      // EXCEPTION at FILE:LINE, or with full traces the message and then the stack.
      Scanner cause{text_after(lines, at)};
      const auto exception = cause.until(" at ");
      auto problem = exception ? cause.place() : std::nullopt;
      const auto message = problem ? *exception : text_after(lines, at);
      if (!problem)
        problem = place_after(lines, at, own_java_frame, [](auto it) { return it.ends_with(" FAILED"); });
      reading.add(problem.value_or(Problem{}), message, text.substr(0, text.rfind(' ')));
    } else if (const auto total = line.number();
               total && (line.take(" tests completed, ") || line.take(" test completed, "))) {
      reading.count_total(*total, count_of(text, "failed"), count_of(text, "skipped"));
    }
  }
  count_gradle_tasks(outcomes, reading);
}

}  // namespace tenon::checks
