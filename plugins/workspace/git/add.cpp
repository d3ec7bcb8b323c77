// git_add
#include "actions.hpp"
#include "submodules.hpp"
#include "tenon/contracts/host.hpp"
#include "work_tree.hpp"

namespace tenon::git {
namespace {

constexpr std::size_t most_added_listed = 500;

struct AddInput {
  Words paths;
  bool all = false;
  bool unstage = false;
  static constexpr auto fields = tenon::fields(
      field("paths", &AddInput::paths, "Files and folders, also deleted ones. They are no patterns")
          .positional()
          .path()
          .defaulted(),
      field("all", &AddInput::all, "The whole project").short_flag('A'),
      field("unstage", &AddInput::unstage,
            "Take the changes out of the next commit, and keep them in the files"));
};

struct Added {
  Words paths;
  std::uint64_t count = 0;
  bool unstaged = false;
  /// The text names the paths.
  bool lists = true;
  static constexpr auto fields =
      tenon::fields(field("paths", &Added::paths, "The first 500 files that it applied to"),
                    field("count", &Added::count), field("unstaged", &Added::unstaged));
};

Result<> check_named(const Repository& repository, const std::string& path, const State& state) {
  TENON_TRY(name, repository.name_of(path));
  bool known = false;
  for (const Item& item : state.items) {
    const auto listed = trim(item.name, "/");
    if (item.kind == Item::Kind::ignored && is_at_or_below(name, listed))
      return fail(Code::conflict, concat(path, " is ignored by git"), "Leave it out, or change .gitignore.");
    known = known || is_at_or_below(listed, name);
  }
  std::error_code ignored;
  if (known || exists(symlink_status(repository.call().instance().root() / path, ignored))) return {};
  return fail(Code::not_found, concat(path, " does not exist"), "Check the path with git_status.");
}

bool can_be_staged(const Item& item) {
  // With every file listed, an untracked folder is a repository of its own.
  return item.kind == Item::Kind::untracked ? !item.name.ends_with('/') : item.unstaged != '.';
}

/// The versions that this host has staged.
class OwnStaging {
 public:
  bool holds(const Item& item) {
    const std::scoped_lock lock(mutex_);
    const auto known = ids_.find(item.name);
    return known != ids_.end() && known->second == item.staged_id;
  }

  /// Those of `names` that `staged` lacks are forgotten.
  void note(const Words& names, const std::map<std::string, std::string>& staged) {
    const std::scoped_lock lock(mutex_);
    for (const std::string& name : names) {
      ids_.erase(name);
      if (const auto version = staged.find(name); version != staged.end()) ids_.insert(*version);
    }
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::string> ids_;
};

/// A version that is staged, and is no longer in its file, is nowhere else.
Result<> ask_before_dropping(const Repository& repository, const State& state, Call& call) {
  Words dropped;
  for (const Item& item : state.items) {
    if (item.kind == Item::Kind::tracked && item.staged != '.' && item.unstaged != '.' &&
        !call.state<OwnStaging>().holds(item))
      dropped.push_back(repository.path_of(item.name));
  }
  if (dropped.empty()) return {};
  return call.use(host::approve,
                  {concat("it drops the staged version of ", join(dropped, ", ")), Json{{"byRule", false}}});
}

Result<> stage_as_own(const Repository& repository, const Words& names, const Words& pathspecs) {
  TENON_CHECK(stage(repository, names));
  TENON_TRY(staged, read_staged_ids(repository, pathspecs));
  repository.call().state<OwnStaging>().note(names, staged);
  return {};
}

Result<> unstage(const Repository& repository, const Words& names) {
  TENON_CHECK(change_names(repository, {"reset", "--quiet"}, names));
  repository.call().state<OwnStaging>().note(names, {});
  return {};
}

Result<Added> run_add(const AddInput& input, Call& call) {
  if (input.paths.empty() && !input.all)
    return fail(Code::validation, "no path is given", "Name files or folders, or give `all`.");
  TENON_TRY(repository, open_for(call, input.paths));
  TENON_TRY(specs, repository.pathspecs(input.paths));
  TENON_TRY(state,
            read_state(repository,
                       Words{"--no-renames", "--untracked-files=all", "--ignored=matching", "--"} + specs));
  for (const auto& path : input.paths) TENON_CHECK(check_named(repository, path, state));
  TENON_CHECK(ask_before_dropping(repository, state, call));
  Words names;
  Added added{.unstaged = input.unstage};
  for (const Item& item : state.items) {
    if (input.unstage ? item.kind != Item::Kind::tracked || item.staged == '.' : !can_be_staged(item))
      continue;
    names.push_back(item.name);
    if (++added.count <= most_added_listed) added.paths.push_back(repository.path_of(item.name));
  }
  if (!names.empty())
    TENON_CHECK(input.unstage ? unstage(repository, names) : stage_as_own(repository, names, specs));
  added.lists = !is_for_an_agent(call) || added.count != input.paths.size();
  return added;
}

std::string added_text(const Added& added) {
  std::string text = concat(added.unstaged ? "Unstaged " : "Staged ", added.count,
                            added.count == 1 ? " file.\n" : " files.\n");
  if (!added.lists) return text;
  for (const auto& path : added.paths) text += concat("  ", path, '\n');
  return printable(text);
}

}  // namespace

void add_add(Module& module) {
  module.state<OwnStaging>();
  module.action("git add", "Stage changes for the next commit, or unstage them", run_add)
      .audience(Audience::all)
      .set("onlyReadsPaths", true)
      .idempotent()
      .untrusted()
      .render(added_text)
      .set("rendersForModels", true);
}

}  // namespace tenon::git
