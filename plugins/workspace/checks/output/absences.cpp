#include "output/absences.hpp"

#include <array>

#include "output/programs.hpp"
#include "output/scanner.hpp"

namespace tenon::checks {
namespace {

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return contains(text, part); });
}

std::string_view last_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

/// A path counts only where a package manager puts programs.
std::string_view installable(std::string_view program) {
  program = trim(program, " '\"`‘’");
  if (contains(program, " ")) return {};
  if (!contains(program, "/")) return program;
  return contains_any(program, {"node_modules/.bin/", "vendor/bin/", "venv/bin/"}) ||
                 program.ends_with("/mvnw") || program.ends_with("/gradlew")
             ? last_name(program)
             : "";
}

/// "REPORTER: [line 1: ]PROGRAM: command not found", and the like.
std::string_view not_found_by_shell(std::string_view text) {
  for (const std::string_view ending :
       {": command not found", ": not found", ": No such file or directory"}) {
    if (!text.ends_with(ending)) continue;
    const auto parts = split(text.substr(0, text.size() - ending.size()), ':');
    const auto is_starter = [](std::string_view part) {
      const auto name = last_name(trim(part.substr(0, part.find('['))));
      return has(std::array{"bash", "sh", "dash", "env", "make", "gmake"}, name);
    };
    const auto program = installable(parts.back());
    // In a script of the project, an unknown word is likelier to be a misspelt function.
    const bool by_starter = std::any_of(parts.begin(), parts.end() - 1, is_starter);
    if (ending.ends_with("directory"))
      return by_starter && (is_known_program(program) || !contains(program, ".")) ? program : "";
    return by_starter || is_known_program(program) ? program : "";
  }
  return {};
}

/// What launchers say of the program that they were to start.
std::string_view not_found_by_launcher(std::string_view text) {
  for (const auto* words :
       {": No module named ", "Failed to spawn: ", "Command not found: ", "command not found: ",
        "Could not open input file: ", "error: no such command: "}) {
    Scanner line{text};
    const auto before = line.until(words);
    // Python quotes the name where an import fails, and not where `-m` does.
    if (!before || line.rest.starts_with('\'')) continue;
    const auto program = installable(line.rest);
    if (is_known_program(program) || (!program.empty() && contains(words, "command"))) return program;
  }
  if (contains(text, "JAVA_HOME is not set") ||
      contains(text, "JAVA_HOME environment variable is not defined"))
    return "java";
  return {};
}

/// A wrapper or a shim that is there, while the program that it has to download is not.
std::string_view not_downloaded(std::string_view output) {
  if (contains_any(output, {"org.gradle.wrapper.GradleWrapperMain", "org.gradle.wrapper.Install",
                            "gradle-wrapper.jar"}) &&
      !contains_any(output, {"> Task ", "BUILD "}))
    return "gradlew";
  if (contains_any(output, {"MavenWrapperMain", "maven-wrapper.", "apache-maven-"}) &&
      !contains(output, "Scanning for projects"))
    return "mvnw";
  if (contains(output, "corepack") &&
      contains_any(output, {"Error when performing the request", "Network access disabled"}))
    return contains(output, "/pnpm") ? "pnpm" : "yarn";
  // npx fetches a program that the project has not installed.
  if (Scanner request{output};
      request.until("npm error request to ") || request.until("npm error network request to ")) {
    if (const auto name = last_name(request.until(" failed").value_or("")); is_node_dependency(name))
      return name;
  }
  if (contains(output, "However the current global version of Yarn is")) return "yarn";
  if (contains(output, "Bundler::GemNotFound") ||
      contains(output, "Run `bundle install` to install missing gems"))
    return "gems";
  return {};
}

/// What a task runner prints after a script has failed.
bool is_epilogue(std::string_view text) {
  text = trim(text);
  return text.empty() ||
         contains_any(text, {"make: *** ", "]: *** ", "Leaving directory", "npm error", "npm ERR!",
                             "ELIFECYCLE", "ERR_PNPM", "Command failed", "info Visit",
                             "Caused by: ", "returned with error code", "error: script ", "error: Recipe ",
                             "bundle install", "help: ", "Please set the JAVA_HOME", "location of your Java",
                             "is needed to run this program", "Exit status "});
}

/// Whether the text says that something from outside the project could not be loaded.
bool names_absent_library(std::string_view text) {
  Scanner python{text};
  if (python.until("No module named '")) return !contains(python.until("'").value_or("."), ".");
  Scanner node{text};
  if (node.until("Cannot find module '") || node.until("Cannot find package '"))
    return !node.rest.starts_with('.') && !node.rest.starts_with('/');
  return contains_any(text, {"cannot load such file", "vendor/autoload.php", "PackageNotFoundError",
                             "error: unrecognized arguments: ", "Cannot find implementation or library stub",
                             "Library stubs not installed"}) ||
         (contains(text, "fixture '") && text.ends_with("' not found"));
}

}  // namespace

std::optional<std::string> missing_program(std::string_view plain_output, int exit_status) {
  if (const auto program = exit_status == 0 ? "" : not_downloaded(plain_output); !program.empty())
    return std::string(program);
  // A script may try a program and go on without it, so only an absence at the end counts, unless the status
  // says so.
  const bool certain =
      exit_status == 127 ||
      (exit_status != 0 && contains_any(plain_output, {"Error 127", "code 127", "(127)", "spawn ENOENT"}));
  const auto lines = split(plain_output, '\n');
  for (auto at = lines.size(); at-- > 0;) {
    for (const auto program : {not_found_by_shell(lines[at]), not_found_by_launcher(lines[at])}) {
      if (!program.empty() && (exit_status != 0 || is_known_program(program))) return std::string(program);
    }
    if (!certain && !is_epilogue(lines[at])) break;
  }
  return std::nullopt;
}

std::optional<std::string> missing_library(std::string_view plain_output,
                                           const std::vector<Problem>& problems) {
  const auto is_explained = [](const Problem& problem) {
    return problem.severity != Severity::error || names_absent_library(problem.message);
  };
  if (!std::ranges::all_of(problems, is_explained)) return std::nullopt;
  for (const auto line : split(plain_output, '\n')) {
    constexpr std::size_t longest = 200;
    if (line.size() <= longest && names_absent_library(line))
      return std::string(trim(line.substr(line.starts_with("E ") ? 1 : 0)));
  }
  return std::nullopt;
}

}  // namespace tenon::checks
