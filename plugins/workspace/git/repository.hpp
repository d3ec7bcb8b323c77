// The project's repository for the length of one call: runs git in the sandbox, and knows what may be shown.
#pragma once

#include <mutex>
#include <optional>
#include <set>

#include "site.hpp"
#include "tenon/call.hpp"
#include "tenon/contracts/sandbox.hpp"
#include "tenon/support/glob.hpp"

namespace tenon::git {

/// Git does not wait for its own locks, so this host's changes take turns.
struct WriteTurn {
  std::mutex mutex;
};

/// A "name" is a path from the top of the work tree, as git prints it. A "path" is from the project root.
class Repository {
 public:
  static Result<Repository> open(const Call& call);

  /// The submodule of that name, if it is checked out.
  Result<std::optional<Repository>> submodule(const std::string& name) const;
  /// The same repository for making a stash: with an index of its own in `file`, and a name to commit under.
  Repository with_scratch_index(std::string file) const;

  const Call& call() const { return *call_; }
  const Site& site() const { return site_; }

  /// Git's stdout. It runs at the top of the work tree, can start no other program, and fails as an error.
  Result<std::string> read(const Words& words, std::string_view input = {}) const;
  /// The same, with the repository writable.
  Result<std::string> change(const Words& words, std::string_view input = {}) const;
  /// The first `limit` bytes of what read() would give, and whether that is all.
  Result<std::pair<std::string, bool>> read_start(const Words& words, std::uint32_t limit) const;
  /// Runs a bash script there, which may start anything and cannot write the repository.
  Result<sandbox::Outcome> run_script(std::string_view script, const Words& arguments,
                                      std::string_view input) const;

  /// The id of the commit that a caller's text stands for.
  Result<std::string> resolve(const std::string& revision) const;
  /// Nothing on a branch that has no commit yet.
  Result<std::optional<std::string>> find_commit(const std::string& revision) const;

  /// Refuses a path that is hidden or outside the project. The top itself is ".".
  Result<std::string> name_of(const std::string& path) const;
  /// For the whole project where `paths` is empty.
  Result<Words> pathspecs(const Words& paths) const;
  std::string path_of(std::string_view name) const { return concat(place_, name.substr(prefix_.size())); }
  /// A submodule's path with a slash after it. Nothing for the project's own repository.
  const std::string& place() const { return place_; }
  /// The project's name with a slash after it, or nothing where it is the top.
  const std::string& prefix() const { return prefix_; }

  /// As the file is now.
  bool is_hidden(std::string_view name) const;
  /// That, or it may have held a secret in another version.
  bool conceals(std::string_view name) const;
  bool shows(std::string_view name) const { return name.starts_with(prefix_) && !is_hidden(name); }

 private:
  bool has_held_a_key(std::string_view name) const;
  sandbox::Command command_for(Words arguments, bool writes) const;
  Result<sandbox::Outcome> run_git(const Words& words, std::string_view input, bool writes,
                                   std::uint32_t limit) const;

  const Call* call_ = nullptr;
  Site site_;
  std::string root_;
  std::string prefix_;
  std::string place_;
  std::string index_file_;
  /// Its git folders lie in a repository that begins above the project.
  bool is_out_of_view_ = false;
  std::vector<Glob> hidden_;
  std::vector<Glob> opened_;
  /// Asked of git when it is first needed.
  mutable std::optional<std::optional<std::set<std::string>>> past_keys_;
};

/// Refuses text that git could take for an option.
Result<> check_word(std::string_view word, std::string_view what);

}  // namespace tenon::git
