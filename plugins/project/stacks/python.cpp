#include <unistd.h>

#include "scripts/hazards.hpp"
#include "stacks/detectors.hpp"
#include "tenon/internal/workspace_members.hpp"

namespace tenon::project {
namespace {

std::string python_manager(Survey& survey, const Json& manifest) {
  if (is_among(survey.package_manager, "uv poetry pdm pipenv pip")) return survey.package_manager;
  const auto file = survey.root.first_file({"uv.lock", "poetry.lock", "pdm.lock", "Pipfile"});
  if (!file.empty()) {
    auto name = file == "Pipfile" ? "pipenv" : std::string(file.substr(0, file.find('.')));
    survey.note(file, concat("the package manager is ", name));
    return name;
  }
  for (const auto* name : {"uv", "poetry"}) {
    const bool builds_it = name == std::string_view("poetry") &&
                           text_of(member(manifest, "build-system"), "build-backend").starts_with("poetry");
    if (!member(manifest, "tool").contains(name) && !builds_it) continue;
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
  if (survey.root.has_folder("requirements")) {
    for (const auto& name : Folder(survey.root.path() / "requirements").matching("*.txt"))
      files.push_back("requirements/" + name);
  }
  files.insert(files.end(), {"setup.cfg", "tox.ini", "setup.py", "Pipfile"});
  for (const auto& file : files) {
    if (mentions_pytest(without_comments(survey.text(file).value_or(""), hash_comments))) return file;
  }
  return {};
}

/// The usual places for tests, likeliest first.
std::vector<std::string> test_folders(const Folder& root) {
  constexpr std::size_t most = 32;
  std::vector<std::string> folders;
  for (const std::string name : {"tests", "test"}) {
    if (!root.has_folder(name)) continue;
    folders.push_back(name);
    for (const auto& part : Folder(root.path() / name).subfolders())
      folders.push_back(concat(name, '/', part));
  }
  folders.emplace_back(".");
  for (const auto& package : root.subfolders()) folders.push_back(package + "/tests");
  folders.resize(std::min(folders.size(), most));
  return folders;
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
  for (const auto& name : test_folders(survey.root)) {
    const Folder folder = name == "." ? survey.root : Folder(survey.root.path() / name);
    auto tests = folder.matching("test*.py");
    if (tests.empty()) tests = folder.matching("*_test.py");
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
                                            "requirements.txt", "uv.lock", "poetry.lock", "pytest.ini",
                                            "requirements-dev.txt", "tox.ini", "manage.py"});
  if (file.empty()) return;
  survey.found("python", file, "a Python project");
  const Json manifest = survey.toml("pyproject.toml");
  const Json& tools = member(manifest, "tool");
  const auto manager = python_manager(survey, manifest);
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
