#include "search/tracked.hpp"

#include "common/git_history.hpp"

namespace tenon::files {

std::vector<std::string> tracked_yet_ignored(const std::string& root, const std::string& folder) {
  const auto top = work_tree_around(root);
  if (!top) return {};
  const std::string listed = ask_git(*top,
                                     {"--work-tree=.", "--literal-pathspecs", "ls-files", "-z", "--cached",
                                      "--ignored", "--exclude-standard", "--", folder},
                                     {}, git_settings_environment())
                                 .value_or("");
  std::vector<std::string> paths;
  for (const auto name : split(listed, '\0')) {
    if (!name.empty()) paths.push_back(std::filesystem::path(*top) / name);
  }
  return paths;
}

}  // namespace tenon::files
