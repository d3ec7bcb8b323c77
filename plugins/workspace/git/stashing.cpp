#include "stashing.hpp"

#include "history.hpp"
#include "tenon/contracts/workspace.hpp"
#include "tenon/support/encoding.hpp"
#include "work_tree.hpp"

namespace tenon::git {
namespace {

/// Makes commits without touching the repository's index.
class ScratchIndex {
 public:
  explicit ScratchIndex(const Repository& repository)
      : file_(concat(repository.site().own_folder, "/index.stash-", random_token())),
        git_(repository.with_scratch_index(file_)) {}
  ScratchIndex(const ScratchIndex&) = delete;
  ScratchIndex& operator=(const ScratchIndex&) = delete;
  ~ScratchIndex() { ::unlink(file_.c_str()); }

  const Repository& git() const { return git_; }

  Result<std::string> commit(const std::string& tree, const Words& parents,
                             const std::string& message) const {
    Words words{"commit-tree", "--no-gpg-sign", tree};
    for (const std::string& parent : parents) words.insert(words.end(), {"-p", parent});
    TENON_TRY(id, git_.change(words, message + '\n'));
    return std::string(trim(id));
  }

  /// Commits the index, with these files as they are now.
  Result<std::string> commit_with(const Words& names, const Words& parents,
                                  const std::string& message) const {
    TENON_CHECK(stage(git_, names));
    TENON_TRY(tree, git_.change({"write-tree"}));
    return commit(std::string(trim(tree)), parents, message);
  }

 private:
  std::string file_;
  Repository git_;
};

struct Changes {
  Words tracked;
  std::set<std::string> staged;
  Words untracked;
  Words left;
  std::string branch;
};

bool is_writable(const Repository& repository, const std::string& name) {
  const auto decision = repository.call().use(workspace::decide, {"./" + repository.path_of(name), true});
  return is_utf8(name) && decision && decision->allowed;
}

Result<Changes> find_changes(const Repository& repository, const Words& specs, bool with_untracked) {
  TENON_TRY(state, read_state(repository,
                              Words{"--branch", "--no-renames", "--ignore-submodules=all",
                                    with_untracked ? "--untracked-files=all" : "--untracked-files=no", "--"} +
                                  specs));
  Changes changes{.branch = state.headers["branch.head"]};
  for (const Item& item : state.items) {
    if (item.kind == Item::Kind::conflicted)
      return fail(Code::conflict, concat(repository.path_of(item.name), " is in conflict"),
                  "Resolve it, and stage it with git_add.");
    // Git lists the tracked ones first. A folder is a repository of its own.
    if (item.name.ends_with('/') || changes.staged.contains(item.name) || repository.conceals(item.name))
      continue;
    if (!is_writable(repository, item.name)) {
      changes.left.push_back(item.name);
      continue;
    }
    (item.kind == Item::Kind::tracked ? changes.tracked : changes.untracked).push_back(item.name);
    if (item.staged != '.') changes.staged.insert(item.name);
  }
  return changes;
}

/// As git makes it: the work tree's commit has HEAD, the index and any untracked files for its parents.
Result<> store(const Repository& repository, const std::string& head, const Changes& changes,
               const Words& specs, const std::string& message) {
  TENON_TRY(entries, read_index(repository, specs));
  std::erase_if(entries, [&](const IndexEntry& entry) { return !changes.staged.contains(entry.name); });
  const ScratchIndex scratch(repository);
  TENON_CHECK(scratch.git().change({"read-tree", head}));
  TENON_CHECK(rewrite_index(scratch.git(), {changes.staged.begin(), changes.staged.end()}, entries));
  TENON_TRY(index, scratch.commit_with({}, {head}, "index on " + changes.branch));
  Words parents{head, index};
  if (!changes.untracked.empty()) {
    TENON_TRY(
        others,
        ScratchIndex(repository).commit_with(changes.untracked, {}, "untracked files on " + changes.branch));
    parents.push_back(std::move(others));
  }
  TENON_TRY(stash, scratch.commit_with(changes.tracked, parents, message));
  TENON_CHECK(scratch.git().change({"update-ref", "--create-reflog", "-m", message, "refs/stash", stash}));
  return {};
}

Result<> remove_files(const Repository& repository, const Words& names) {
  workspace::Change change;
  std::set<std::string, std::greater<>> folders;
  for (const std::string& name : names) {
    const std::filesystem::path path = repository.path_of(name);
    change.operations.push_back({.action = workspace::Action::remove, .path = "./" + path.native()});
    for (auto folder = path.parent_path(); !folder.empty(); folder = folder.parent_path())
      folders.insert("./" + folder.native());
  }
  for (const std::string& folder : folders)
    change.operations.push_back({.action = workspace::Action::prune, .path = folder});
  if (!names.empty()) TENON_CHECK(workspace::apply(repository.call(), change));
  return {};
}

Result<Words> names_from(const Repository& repository, const Words& command) {
  TENON_TRY(text, repository.read(command + Words{"-r", "-z", "--name-only"}));
  return nul_items(text);
}

Result<> check_absent(const Repository& repository, const Words& names) {
  for (const std::string& name : names) {
    if (std::error_code ignored;
        exists(std::filesystem::symlink_status(concat(repository.site().top, '/', name), ignored)))
      return fail(Code::conflict, concat(repository.path_of(name), " exists, and the stash holds it too"),
                  "Move it away first.");
  }
  return check_nothing_is_in_the_way(repository, names);
}

/// Gives the paths that it leaves in conflict.
Result<Words> merge_tracked(const Repository& repository, const std::string& id) {
  // For a third parent, git would start other programs.
  TENON_TRY(bare, ScratchIndex(repository).commit(id + "^{tree}", {id + "^1", id + "^2"}, "stash"));
  const auto conflicts = [&] {
    return names_from(repository, {"diff", "--diff-filter=U", "--no-relative", "--ignore-submodules=all"});
  };
  TENON_TRY(before, conflicts());
  const auto applied = repository.change({"stash", "apply", "--quiet", bare});
  if (applied) return Words();
  TENON_TRY(names, conflicts());
  std::erase_if(names, [&](const std::string& name) { return !repository.shows(name); });
  if (names.empty() || !before.empty()) return fail(applied.error());
  return std::move(names);
}

/// What was staged is staged again, unless the index has gone its own way since.
Result<Words> names_to_stage(const Repository& repository, const std::string& id) {
  TENON_TRY(staged, names_from(repository, {"diff-tree", id + "^1", id + "^2"}));
  TENON_TRY(moved_on, names_from(repository, {"diff-index", "--cached", id + "^1"}));
  std::erase_if(staged, [&](const std::string& name) { return has(moved_on, name); });
  return std::move(staged);
}

}  // namespace

Result<Stashed> push_stash(const Repository& repository, const Words& paths,
                           const std::optional<std::string>& message, bool with_untracked) {
  TENON_TRY(head, repository.resolve("HEAD"));
  TENON_TRY(specs, repository.pathspecs(paths));
  TENON_TRY(changes, find_changes(repository, specs, with_untracked));
  if (changes.tracked.empty() && changes.untracked.empty()) {
    return fail(Code::conflict, "there are no changes to stash",
                "Give `untracked` for new files. Hidden and read-only files are never stashed.");
  }
  TENON_CHECK(check_nothing_is_in_the_way(repository, changes.tracked));
  TENON_TRY(last, read_commit(repository, head));
  TENON_CHECK(store(repository, head, changes, specs,
                    message ? concat("On ", changes.branch, ": ", *message)
                            : concat("WIP on ", changes.branch, ": ", short_id(head), ' ', last.subject)));
  auto cleared =
      change_names(repository, {"restore", "--quiet", "--staged", "--worktree", "--source=" + head},
                   changes.tracked)
          .and_then([&] { return remove_files(repository, changes.untracked); });
  if (!cleared) cleared.error().message.insert(0, "the stash was made, but the files were not all cleared: ");
  TENON_CHECK(cleared);
  return Stashed{changes.tracked + changes.untracked, changes.left};
}

Result<Words> apply_stash(const Repository& repository, const std::string& id) {
  TENON_TRY(tracked, names_from(repository, {"diff-tree", id + "^1", id}));
  TENON_TRY(staged, names_to_stage(repository, id));
  TENON_TRY(others, repository.find_commit(id + "^3"));
  TENON_TRY(untracked, others ? names_from(repository, {"ls-tree", *others}) : Words());
  const Words all = tracked + staged + untracked;
  if (std::ranges::any_of(all, [&](const std::string& name) { return repository.conceals(name); }))
    return fail(Code::forbidden, "the stash holds files that are hidden, or may hold secrets",
                "Ask the user to apply it.");
  TENON_CHECK(check_may_write(repository, all, "the stash"));
  TENON_CHECK(check_absent(repository, untracked));
  TENON_TRY(conflicts, merge_tracked(repository, id));
  TENON_CHECK(change_names(
      repository, {"restore", "--quiet", "--worktree", "--source=" + others.value_or("")}, untracked));
  if (!conflicts.empty()) {
    return fail(Code::conflict,
                concat("the stash was applied with conflicts in ", join(conflicts, ", "), ", and is kept"),
                "Resolve them, and stage the files with git_add.");
  }
  TENON_CHECK(change_names(repository, {"reset", "--quiet", id + "^2"}, staged));
  return tracked + untracked;
}

}  // namespace tenon::git
