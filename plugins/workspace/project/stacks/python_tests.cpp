#include "stacks/python_tests.hpp"

#include "tenon/support/quoting.hpp"

namespace tenon::project {
namespace {

/// unittest would pass over such a file's tests, or fail on them.
bool needs_pytest(std::string_view text) {
  return std::ranges::any_of(split(text, '\n'), [](std::string_view line) {
    const bool plain_class =
        line.starts_with("class Test") && (!contains(line, "(") || contains(line, "(object)"));
    return plain_class || line.starts_with("def test") || line.starts_with("async def test") ||
           trim(line).starts_with("import pytest") || line.starts_with("from pytest");
  });
}

class PythonTestSearch {
 public:
  explicit PythonTestSearch(Site& site) : site_(site) {}

  PythonTests run() && {
    constexpr std::size_t most_folders = 64;
    for (const auto* name : {"tests", "test"}) {
      if (site_.files.has_folder(name)) in_tests_.emplace_back(name);
    }
    elsewhere_.emplace_back();
    // The folders of tests go first, since each of them may hold some.
    for (std::size_t seen = 0; !wants_pytest_ && !(in_tests_.empty() && elsewhere_.empty()); ++seen) {
      if (seen == most_folders) {
        // pytest finds them all by itself.
        wants_pytest_ = !in_tests_.empty();
        break;
      }
      const bool holds_tests = !in_tests_.empty();
      Words& pending = holds_tests ? in_tests_ : elsewhere_;
      const std::string path = pending.front();
      pending.erase(pending.begin());
      visit(path, holds_tests);
    }
    PythonTests found{sign_};
    if (wants_pytest_ || !has_test_case_) return found;
    for (const auto& [start, pattern] : starts_) {
      const bool in_packages = is_package_chain("", start);
      if (!in_packages && pattern == usual_pattern) found.outside_packages.push_back(start);
      const bool from_top = relative_imports_ && !start.empty() && in_packages;
      found.unittest_runs.push_back(concat("discover -s ", start.empty() ? "." : shell_word(start),
                                           from_top ? " -t ." : "",
                                           pattern == usual_pattern ? "" : " -p " + shell_word(pattern)));
    }
    return found;
  }

 private:
  void visit(const std::string& path, bool holds_tests) {
    const Folder& folder =
        holds_tests ? site_.survey.tree.listed(path_in(site_.path, path)) : site_.folder(path);
    // A project of its own gets commands of its own.
    if (!path.empty() && !holds_tests &&
        !folder.first_file({"pyproject.toml", "setup.py", "requirements.txt"}).empty())
      return;
    const bool may_hold_code = holds_tests || path.empty() || folder.has_file("__init__.py");
    for (const auto& name : may_hold_code ? folder.ending_in({".py"}) : Words{}) {
      const bool usual =
          name.starts_with(holds_tests ? "test" : "test_") || name == "tests.py" || name == "test.py";
      if (usual || name.ends_with("_test.py")) take(path, name, usual ? usual_pattern : "*_test.py");
    }
    wants_pytest_ |= !sign_.empty() && folder.has_file("conftest.py");
    for (const auto& name : folder.subfolders()) {
      const auto below = path_in(path, name);
      if (holds_tests ? is_among(name, "__pycache__ node_modules fixtures testdata")
                      : path.empty() && is_side_folder(name))
        continue;
      if (holds_tests || is_among(name, "tests test")) {
        in_tests_.push_back(below);
      } else if ((may_hold_code || path == "src") && !is_side_folder(name)) {
        elsewhere_.push_back(below);
      }
    }
  }

  void take(const std::string& path, const std::string& name, std::string_view pattern) {
    constexpr std::size_t most_files = 32;
    if (wants_pytest_) return;
    const auto file = path_in(path, name);
    if (++read_ <= most_files) {
      const auto text = site_.text(file).value_or("");
      wants_pytest_ = needs_pytest(text);
      has_test_case_ |= contains(text, "TestCase");
      relative_imports_ |= text.starts_with("from .") || contains(text, "\nfrom .");
    }
    if (sign_.empty() || wants_pytest_) sign_ = file;
    // Discovery goes down only through packages.
    const auto finds_it = [&](const auto& start) {
      return start.second == pattern && is_package_chain(start.first, path);
    };
    if (std::ranges::none_of(starts_, finds_it)) starts_.emplace_back(path, pattern);
  }

  /// Whether `path` is `top`, or each folder on the way down to it has an __init__.py.
  bool is_package_chain(std::string_view top, std::string_view path) {
    while (is_below(path, top) && site_.folder(path).has_file("__init__.py")) path = folder_of(path);
    return path == top;
  }

  static constexpr std::string_view usual_pattern = "test*.py";

  Site& site_;
  Words in_tests_;
  Words elsewhere_;
  std::vector<std::pair<std::string, std::string_view>> starts_;
  std::string sign_;
  std::size_t read_ = 0;
  bool wants_pytest_ = false;
  bool has_test_case_ = false;
  bool relative_imports_ = false;
};

}  // namespace

PythonTests find_python_tests(Site& site) {
  return PythonTestSearch(site).run();
}

}  // namespace tenon::project
