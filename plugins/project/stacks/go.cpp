#include "stacks/detectors.hpp"
#include "tenon/internal/workspace_members.hpp"
#include "tenon/support/quoting.hpp"

namespace tenon::project {

void detect_go(Survey& survey) {
  const auto manifest = survey.root.first_file({"go.mod", "go.work"});
  if (manifest.empty()) return;
  survey.found("go", manifest, "a Go project");
  // `./...` stops at the edge of a module, so each module of a workspace is named.
  std::vector<std::string> patterns;
  for (const auto& member : go_work_members(survey.text("go.work").value_or(""))) {
    const auto folder = (std::filesystem::path(member) / "...").lexically_normal();
    if (folder.is_absolute() || *folder.begin() == "..") continue;
    patterns.push_back(shell_word("./" + folder.native()));
  }
  if (patterns.empty() && manifest == "go.mod") patterns.emplace_back("./...");
  if (patterns.empty()) return;
  if (patterns != std::vector<std::string>{"./..."}) survey.found("monorepo", "go.work", "lists modules");
  survey.propose("go test " + join(patterns, " "));
}

}  // namespace tenon::project
