#include "common/workspace_members.hpp"
#include "stacks/detectors.hpp"
#include "stacks/python_tests.hpp"
#include "tenon/support/quoting.hpp"

namespace tenon::project {
namespace {

/// The manager that one folder names, or "".
std::string python_manager_in(Tree& tree, std::string_view folder) {
  const auto file = tree.folder(folder).first_file({"uv.lock", "poetry.lock", "pdm.lock", "Pipfile"});
  if (!file.empty()) {
    auto name = file == "Pipfile" ? "pipenv" : std::string(file.substr(0, file.find('.')));
    tree.note(path_in(folder, file), concat("the package manager is ", name));
    return name;
  }
  const auto path = path_in(folder, "pyproject.toml");
  const Json& manifest = tree.toml(path);
  for (const auto* name : {"uv", "poetry"}) {
    const bool builds_it = name == std::string_view("poetry") &&
                           text_of(member(manifest, "build-system"), "build-backend").starts_with("poetry");
    if (!member(manifest, "tool").contains(name) && !builds_it) continue;
    tree.note(path, concat("the package manager is ", name));
    return name;
  }
  return {};
}

const Json& uv_members(const Json& manifest) {
  return member(member(member(member(manifest, "tool"), "uv"), "workspace"), "members");
}

std::string python_manager(Site& site) {
  Tree& tree = site.survey.tree;
  if (is_among(site.survey.wanted_manager, "uv poetry pdm pipenv pip")) return site.survey.wanted_manager;
  if (auto own = python_manager_in(tree, site.path); !own.empty()) return own;
  return uv_members(tree.toml("pyproject.toml")).empty() ? "pip" : "uv";
}

/// What comes before a module's name to run it: in the project's environment, and then in ever poorer ones.
Words python_launchers(Site& site, std::string_view manager) {
  Words prefixes;
  if (manager != "pip") prefixes.push_back(concat(manager, " run python -m "));
  std::string up;
  for (std::string_view folder = site.path;; folder = folder_of(folder), up += "../") {
    for (const auto* python : {".venv/bin/python", "venv/bin/python"}) {
      if (site.survey.tree.folder(folder).has_program(python)) prefixes.push_back(concat(up, python, " -m "));
    }
    if (folder.empty()) break;
  }
  // The manager would have installed the project's own package.
  const bool uninstalled = manager != "pip" && site.files.has_folder("src");
  prefixes.emplace_back(uninstalled ? "PYTHONPATH=src python3 -m " : "python3 -m ");
  return prefixes;
}

/// Also true of plugins such as pytest-cov, which bring pytest with them.
bool mentions_pytest(std::string_view text) {
  return std::ranges::any_of(words_in(text, " \t\r\n\"'[]:,"),
                             [](auto word) { return word.starts_with("pytest"); });
}

/// The file that configures pytest or depends on it, or "".
std::string pytest_sign(Site& site) {
  const auto own = site.files.first_file({"pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py"});
  if (!own.empty()) return std::string(own);
  for (const auto* table : {"tool", "project", "dependency-groups"}) {
    if (mentions_pytest(dump(member(site.toml("pyproject.toml"), table)))) return "pyproject.toml";
  }
  auto files = site.files.matching("*requirements*.txt");
  if (site.files.has_folder("requirements")) {
    for (const auto& name : site.folder("requirements").matching("*.txt"))
      files.push_back("requirements/" + name);
  }
  files.insert(files.end(), {"setup.cfg", "tox.ini", "setup.py", "Pipfile"});
  for (const auto& file : files) {
    if (mentions_pytest(without_comments(site.text(file).value_or(""), hash_comments))) return file;
  }
  return {};
}

bool limits_pytest_to_some_folders(Site& site) {
  return std::ranges::any_of(
      std::array{"pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini"},
      [&](const char* file) { return contains(site.text(file).value_or(""), "testpaths"); });
}

class PythonCommands {
 public:
  PythonCommands(Site& site, std::string_view manager)
      : site_(site), launchers_(python_launchers(site, manager)) {}

  /// `run` is a module with its arguments. `fallbacks` together do the same without that module.
  void propose(const std::string& run, Role role, const Words& fallbacks = {}, bool covers_below = false) {
    Words commands;
    for (const auto& launcher : launchers_) {
      // Outside the project's environment, a type checker finds faults that are not there.
      if (role == Role::types && !commands.empty() && &launcher == &launchers_.back()) break;
      commands.push_back(line(launcher, run));
      Words steps;
      for (const auto& fallback : fallbacks) steps.push_back(line(launcher, fallback));
      if (!steps.empty()) commands.push_back(join(steps, " && "));
    }
    // These are often installed as programs alone, as by pipx.
    if (role == Role::lint || run == "pytest") commands.push_back(run);
    site_.propose({commands.front(), role, Words(commands.begin() + 1, commands.end()), covers_below});
  }

 private:
  static std::string line(std::string_view launcher, std::string_view run) {
    const bool is_program = !run.starts_with("unittest") && !run.starts_with("manage");
    if (is_program && contains(launcher, " run ")) launcher = launcher.substr(0, launcher.find("python -m"));
    return concat(launcher, run);
  }

  Site& site_;
  Words launchers_;
};

void propose_python_tests(Site& site, PythonCommands& commands, const PythonTests& tests) {
  Words unittest;
  for (const auto& arguments : tests.unittest_runs) unittest.push_back("unittest " + arguments);
  const bool django = site.files.has_file("manage.py");
  const auto sign = pytest_sign(site);
  // The root of a workspace without tests of its own leaves them to the members, each in its environment.
  if (tests.sign.empty() && !uv_members(site.toml("pyproject.toml")).empty()) return;
  if (!sign.empty() || (!django && !tests.sign.empty() && unittest.empty())) {
    site.note(sign.empty() ? tests.sign : sign, sign.empty() ? "a pytest file" : "the tests use pytest");
    commands.propose("pytest", Role::tests, django && !unittest.empty() ? Words{"manage test"} : unittest,
                     !limits_pytest_to_some_folders(site));
  } else if (django) {
    site.note("manage.py", "the tests use Django's runner");
    commands.propose("manage test", Role::tests);
    for (const auto& folder : tests.outside_packages)
      commands.propose("manage test " + shell_word(folder), Role::tests);
  } else if (!unittest.empty()) {
    site.note(tests.sign, "the tests use unittest");
    for (const auto& run : unittest) commands.propose(run, Role::tests);
  }
}

/// Without a manifest, only test files show a project. A build system may run them in its own way.
bool may_be_bare_python(Site& site) {
  if (!site.is_root()) return false;
  if (site.has_proposal(Role::tests, Role::build) && !site.files.has_file("package.json")) return false;
  if (!site.files.first_file({"CMakeLists.txt", "meson.build", "Makefile", "pom.xml", "build.gradle"})
           .empty())
    return false;
  return site.files.has_folder("tests") || site.files.has_folder("test") ||
         !site.files.matching("*test*.py").empty();
}

}  // namespace

void detect_python(Site& site) {
  const auto file = site.files.first_file({"pyproject.toml", "setup.py", "setup.cfg", "Pipfile",
                                           "requirements.txt", "uv.lock", "poetry.lock", "pytest.ini",
                                           "requirements-dev.txt", "tox.ini", "manage.py"});
  if (file.empty() && !may_be_bare_python(site)) return;
  const bool covered = site.is_covered("python");
  const PythonTests tests = covered ? PythonTests{} : find_python_tests(site);
  if (file.empty() && tests.sign.empty()) return;
  site.found("python", file.empty() ? tests.sign : file, "a Python project");
  if (covered) return;
  const auto manager = python_manager(site);
  if (site.survey.package_manager.empty()) site.survey.package_manager = manager;
  if (!uv_members(site.toml("pyproject.toml")).empty())
    site.found_layout("monorepo", "pyproject.toml", "declares workspace members");

  PythonCommands commands(site, manager);
  propose_python_tests(site, commands, tests);
  const Json& tools = member(site.toml("pyproject.toml"), "tool");
  if (tools.contains("mypy") || site.files.has_file("mypy.ini")) {
    const Json& mypy = member(tools, "mypy");
    const bool names_files = mypy.contains("files") || mypy.contains("packages") ||
                             contains(site.text("mypy.ini").value_or(""), "\nfiles");
    commands.propose(names_files ? "mypy" : "mypy .", Role::types);
  }
  if (tools.contains("ruff") || !site.files.first_file({"ruff.toml", ".ruff.toml"}).empty()) {
    // Ruff's own settings can switch fixing on.
    commands.propose("ruff check --no-fix", Role::lint);
  }
}

}  // namespace tenon::project
