#include <unistd.h>

#include "scripts/hazards.hpp"
#include "stacks/detectors.hpp"
#include "tenon/support/workspace_members.hpp"

namespace tenon::project {
namespace {

std::string python_manager(Survey& survey, const Json& tools) {
  if (is_among(survey.package_manager, "uv poetry pdm pipenv pip")) return survey.package_manager;
  const auto file = survey.root.first_file({"uv.lock", "poetry.lock", "pdm.lock", "Pipfile"});
  if (!file.empty()) {
    auto name = file == "Pipfile" ? "pipenv" : std::string(file.substr(0, file.find('.')));
    survey.note(file, concat("the package manager is ", name));
    return name;
  }
  for (const auto* name : {"uv", "poetry"}) {
    if (!tools.contains(name)) continue;
    survey.note("pyproject.toml", concat("the package manager is ", name));
    return name;
  }
  return "pip";
}

/// What comes before a module's name to run it in the project's environment.
std::string python_launcher(const Folder& root, std::string_view manager) {
  if (manager != "pip") return concat(manager, " run ");
  for (const auto* environment : {".venv", "venv"}) {
    const auto python = concat(environment, "/bin/python");
    if (root.has_folder(environment) && ::access((root.path() / python).c_str(), X_OK) == 0) {
      return python + " -m ";
    }
  }
  return "python3 -m ";
}

/// Also true of plugins such as pytest-cov, which bring pytest with them.
bool mentions_pytest(std::string_view text) {
  return std::ranges::any_of(words_in(text, " \t\r\n\"'[]:,"),
                             [](auto word) { return word.starts_with("pytest"); });
}

/// The file that configures pytest or depends on it, or "".
std::string pytest_sign(Survey& survey, const Json& manifest) {
  const auto own = survey.root.first_file({"pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py"});
  if (!own.empty()) return std::string(own);
  for (const auto* table : {"tool", "project", "dependency-groups"}) {
    if (mentions_pytest(dump(member(manifest, table)))) return "pyproject.toml";
  }
  auto files = survey.root.matching("*requirements*.txt");
  files.insert(files.end(), {"setup.cfg", "tox.ini", "setup.py", "Pipfile"});
  for (const auto& file : files) {
    if (mentions_pytest(without_comments(survey.text(file).value_or(""), hash_comments))) return file;
  }
  return {};
}

/// The test runner's module and arguments, or "" where the project shows no tests.
std::string python_tests(Survey& survey, const Json& manifest) {
  if (const auto sign = pytest_sign(survey, manifest); !sign.empty()) {
    survey.note(sign, "the tests use pytest");
    return "pytest";
  }
  if (survey.root.has_file("manage.py")) {
    survey.note("manage.py", "the tests use Django's runner");
    return "manage test";
  }
  for (const std::string name : {"tests", "test", "."}) {
    if (name != "." && !survey.root.has_folder(name)) continue;
    const Folder folder = name == "." ? survey.root : Folder(survey.root.path() / name);
    const auto tests = folder.matching("*test*.py");
    if (tests.empty()) continue;
    const auto file = concat(name, '/', tests.front());
    const auto text = survey.text(file).value_or("");
    const bool plain =
        contains(text, "TestCase") && !contains(text, "pytest") && !folder.has_file("conftest.py");
    survey.note(file, plain ? "the tests use unittest" : "a pytest file");
    return plain ? "unittest discover -s " + name : "pytest";
  }
  return {};
}

}  // namespace

void detect_python(Survey& survey) {
  const auto file = survey.root.first_file({"pyproject.toml", "setup.py", "setup.cfg", "Pipfile",
                                            "requirements.txt", "uv.lock", "poetry.lock", "pytest.ini"});
  if (file.empty()) return;
  survey.found("python", file, "a Python project");
  const Json manifest = survey.toml("pyproject.toml");
  const Json& tools = member(manifest, "tool");
  const auto manager = python_manager(survey, tools);
  if (survey.package_manager.empty()) survey.package_manager = manager;
  if (!member(member(member(tools, "uv"), "workspace"), "members").empty()) {
    survey.found("monorepo", "pyproject.toml", "declares workspace members");
  }

  const auto launcher = python_launcher(survey.root, manager);
  if (const auto tests = python_tests(survey, manifest); !tests.empty()) {
    const bool is_program = tests == "pytest" || manager == "pip";
    survey.propose(concat(launcher, is_program ? "" : "python -m ", tests));
  }
  if (tools.contains("mypy") || survey.root.has_file("mypy.ini")) survey.propose(launcher + "mypy .");
  if (tools.contains("ruff") || !survey.root.first_file({"ruff.toml", ".ruff.toml"}).empty()) {
    // Ruff's own settings can switch fixing on.
    survey.propose(launcher + "ruff check --no-fix");
  }
}

}  // namespace tenon::project
