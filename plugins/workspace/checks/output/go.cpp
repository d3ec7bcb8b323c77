// go build, go vet and go test.

#include <map>

#include "output/reading.hpp"

namespace tenon::checks {
namespace {

/// What `go test` has printed of one package.
class GoPackage {
 public:
  void read(Scanner line, Reading& reading) {
    const bool indented = line.rest.starts_with(' ') || line.rest.starts_with('\t');
    if (line.skip().take("=== ") && line.until(" ")) {
      current_ = trim(line.rest);
    } else if (line.take("--- ")) {
      const auto verdict = line.until(": ").value_or("");
      current_ = line.rest.substr(0, line.rest.rfind(" ("));
      if (verdict == "FAIL") failed_.push_back(current_);
      if (indented) return;  // A subtest counts with its parent.
      counts_.passed += verdict == "PASS" ? 1 : 0;
      counts_.failed += verdict == "FAIL" ? 1 : 0;
      counts_.skipped += verdict == "SKIP" ? 1 : 0;
    } else if (line.take("panic: ")) {
      if (panic_.empty()) panic_ = line.rest;
    } else {
      line.take("vet: ");
      auto problem = line.place();
      if (!problem || !problem->file->ends_with(".go")) return;
      const bool described = line.take(": ");
      problem->message = described ? line.rest : panic_;
      if (described && !indented) return reading.add(*problem, line.rest);
      if (described || problem->file->ends_with("_test.go")) logged_[current_].push_back(*problem);
    }
  }

  /// Tests print bare file names, so the package's path must tell their folder.
  void end(std::string_view path, bool passed, Reading& reading) {
    constexpr std::size_t most_folders = 8;
    for (Scanner folder{path}; folder.until("/") && reading.folders.size() < most_folders;)
      reading.folders.emplace_back(folder.rest);
    for (const auto test : failed_) {
      const auto& logged = logged_[test];
      for (const Problem& problem : logged) reading.add(problem, problem.message, test);
      if (logged.empty() && !logged_below(test)) reading.add({}, panic_.empty() ? "it failed" : panic_, test);
    }
    reading.folders.clear();
    // Without -v a package that passes names no tests, and counts as one.
    if (passed && counts_.passed + counts_.skipped == 0) counts_.passed = 1;
    reading.count(counts_);
    *this = {};
  }

 private:
  bool logged_below(std::string_view test) const {
    const auto prefix = concat(test, '/');
    const auto next = logged_.lower_bound(prefix);
    return next != logged_.end() && next->first.starts_with(prefix);
  }

  std::string_view current_;
  std::string_view panic_;
  std::vector<std::string_view> failed_;
  std::map<std::string_view, std::vector<Problem>> logged_;
  TestCounts counts_;
};

}  // namespace

void read_go(Lines lines, Reading& reading) {
  GoPackage package;
  for (const auto text : lines) {
    Scanner line{text};
    const bool passed = line.take("ok  \t");
    if (passed || line.take("FAIL\t") || line.take("?   \t")) {
      package.end(line.rest.substr(0, line.rest.find_first_of("\t ")),
                  passed && !contains(text, "[no tests to run]"), reading);
    } else {
      package.read(line, reading);
    }
  }
}

}  // namespace tenon::checks
