#include "rules/repository.hpp"

#include <cstdlib>
#include <set>

#include "disk/exact.hpp"
#include "disk/paths.hpp"
#include "rules/git_config.hpp"
#include "rules/git_index.hpp"

namespace tenon::workspace {
namespace {

constexpr std::size_t git_file_limit = std::size_t{4} << 20;

/// The path that a one-line file names, from that file's folder.
std::optional<std::string> path_named_in(const std::string& file, std::string_view prefix = "") {
  const auto text = read_file(file, git_file_limit);
  if (!text || !text->starts_with(prefix)) return std::nullopt;
  return real_path(parent_of(file), trim(std::string_view(*text).substr(prefix.size()), "\r\n"));
}

std::string path_in_variable(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value == '/' ? std::string(value) : otherwise;
}

std::string users_git_folder(const std::string& home) {
  return path_in_variable("XDG_CONFIG_HOME", home + "/.config") + "/git";
}

/// Weakest first.
std::vector<std::string> users_config_files(const std::string& home) {
  return {path_in_variable("GIT_CONFIG_SYSTEM", "/etc/gitconfig"), users_git_folder(home) + "/config",
          path_in_variable("GIT_CONFIG_GLOBAL", home + "/.gitconfig")};
}

void add_hooks(Rules& rules, const std::string& folder, const std::string& pattern,
               const std::string& work_tree) {
  const Ruling ruling = git_ruling(pattern, Access::read_only);
  // Where hooks lie among the project's own files, only the hooks themselves are closed.
  if (lies_in(work_tree, folder)) {
    for (const char* name :
         {"pre-*", "post-*", "*-msg", "update", "reference-transaction", "push-to-checkout"}) {
      rules.emplace_back(folder, "", name, ruling);
    }
    return;
  }
  rules.push_back(Rule::exact(folder, ruling));
  // husky's hooks are stubs that run the scripts in the folder above.
  if (folder.ends_with("/.husky/_")) rules.push_back(Rule::exact(parent_of(folder), ruling));
  for (const auto& [name, stamp] : entries_of(real_path(folder)).value_or(Entries())) {
    if (stamp.type == FileType::link) rules.push_back(Rule::exact(child_of(folder, name), ruling));
  }
}

}  // namespace

Ruling git_ruling(std::string pattern, Access access) {
  return {.access = access,
          .pattern = std::move(pattern),
          .hint = access == Access::verb_only
                      ? "Change the repository with the git tools and verbs, such as git_add and git_commit "
                        "(`tenon git add`, `tenon git commit`). There are also branch, stash, restore and mv."
                      : "Only the user changes git's configuration and hooks. The git tools and verbs change "
                        "the rest of the repository.",
          .owner = std::string(git_owner)};
}

std::optional<Repository> Repository::at(const std::string& folder) {
  const std::string marker = child_of(folder, ".git");
  const auto stamp = stamp_of(marker);
  if (!stamp) return std::nullopt;
  const std::string own =
      stamp->is_folder() ? marker : path_named_in(marker, "gitdir: ").value_or(real_path(marker));
  return Repository{folder, own, path_named_in(child_of(own, "commondir")).value_or(own)};
}

std::optional<Repository> Repository::around(std::string folder) {
  for (;; folder = std::string(parent_of(folder))) {
    if (auto found = at(folder); found || folder == "/") return found;
  }
}

std::vector<std::string> Repository::exclude_files(const std::string& home) const {
  std::string users = users_git_folder(home) + "/ignore";
  auto files = users_config_files(home);
  files.push_back(child_of(common_folder, "config"));
  for (const std::string& file : files) {
    for (const auto& [key, value] : parse_git_config(read_text(file, git_file_limit).value_or(""))) {
      if (key == "core.excludesfile") users = normal_path(work_tree, with_home(value, home));
    }
  }
  return {users, child_of(common_folder, "info/exclude")};
}

std::size_t Repository::id_bytes() const {
  for (const auto& [key, value] :
       parse_git_config(read_text(child_of(common_folder, "config"), git_file_limit).value_or(""))) {
    if (key == "extensions.objectformat" && value == "sha256") return 32;
  }
  return 20;
}

std::vector<std::string> Repository::tracked_names() const {
  const std::string index = read_file(child_of(own_folder, "index"), std::size_t{1} << 30).value_or("");
  std::vector<std::string> names;
  for (IndexEntry& entry : entries_in_index(index, id_bytes())) names.push_back(std::move(entry.name));
  if (!std::ranges::is_sorted(names)) std::ranges::sort(names);
  return names;
}

bool Repository::is_genuine() const {
  if (!stamp_of(child_of(own_folder, "HEAD")) || !stamp_of(child_of(common_folder, "objects"))) return false;
  return own_folder == common_folder ||
         (parent_of(own_folder) == child_of(common_folder, "worktrees") &&
          path_named_in(child_of(own_folder, "gitdir")) == child_of(work_tree, ".git"));
}

void Repository::add_rules(Rules& rules, const std::string& home) const {
  const Ruling closed = git_ruling(".git", Access::read_only);
  if (const auto marker = child_of(work_tree, ".git"); marker != own_folder && !link_target(marker))
    rules.push_back(Rule::exact(marker, closed));
  auto files = users_config_files(home);
  for (const std::string& folder : std::set{own_folder, common_folder}) {
    rules.push_back(Rule::exact(folder, git_ruling(".git", Access::verb_only)));
    for (const char* name : {"commondir", "gitdir"})
      rules.push_back(Rule::exact(child_of(folder, name), closed));
    for (const char* name : {"config", "config.worktree"}) files.push_back(child_of(folder, name));
  }
  add_hooks(rules, child_of(common_folder, "hooks"), ".git", work_tree);

  // Includes count whatever their condition, which may come to hold later.
  constexpr std::size_t most_files = 256;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (i == most_files) {
      // Any file could be one of the rest.
      Ruling all = git_ruling("include.path", Access::read_only);
      all.hint =
          concat("Git's configuration has more than ", most_files, " files. Ask the user to include fewer.");
      rules.push_back(Rule::exact(work_tree, std::move(all)));
      return;
    }
    const std::string file = files[i];
    rules.push_back(
        Rule::exact(file, contains(file, "/.git/") ? closed : git_ruling("include.path", Access::read_only)));
    for (const auto& [key, value] : parse_git_config(read_text(file, git_file_limit).value_or(""))) {
      if (value.empty()) continue;
      if (key == "core.hookspath")
        add_hooks(rules, normal_path(work_tree, with_home(value, home)), "core.hooksPath", work_tree);
      if (key != "include.path" && key != "includeif.path") continue;
      if (auto next = normal_path(parent_of(file), with_home(value, home)); !has(files, next))
        files.push_back(std::move(next));
    }
  }
}

}  // namespace tenon::workspace
