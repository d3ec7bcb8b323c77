// git_status
#include "actions.hpp"
#include "submodules.hpp"
#include "work_tree.hpp"

namespace tenon::git {
namespace {

constexpr std::size_t most_status_items = 500;

struct StatusInput {
  Words paths;
  static constexpr auto fields = tenon::fields(
      field("paths", &StatusInput::paths, "Only these files and folders").positional().path().defaulted());
};

struct FileChange {
  std::string path;
  std::string change;
  std::optional<std::string> from;
  static constexpr auto fields = tenon::fields(
      field("path", &FileChange::path),
      field("change", &FileChange::change, "added, modified, deleted, renamed, copied or retyped"),
      field("from", &FileChange::from, "The path before it was renamed or copied"));
};

struct Status {
  std::optional<std::string> branch;
  std::optional<std::string> commit;
  std::optional<std::string> upstream;
  std::uint64_t ahead = 0;
  std::uint64_t behind = 0;
  bool clean = false;
  std::vector<FileChange> staged;
  std::vector<FileChange> unstaged;
  Words untracked;
  Words conflicted;
  bool truncated = false;
  std::optional<Words> submodules;
  static constexpr auto fields = tenon::fields(
      field("branch", &Status::branch, "Absent where HEAD is detached"),
      field("commit", &Status::commit, "Absent before the first commit"),
      field("upstream", &Status::upstream), field("ahead", &Status::ahead), field("behind", &Status::behind),
      field("clean", &Status::clean), field("staged", &Status::staged), field("unstaged", &Status::unstaged),
      field("untracked", &Status::untracked, "A folder ends in a slash"),
      field("conflicted", &Status::conflicted),
      field("truncated", &Status::truncated, "A list was cut: name fewer paths"),
      field("submodules", &Status::submodules,
            "Those that hold some of these files, and so need commits of their own"));
};

FileChange change_of(const Repository& repository, const Item& item, char letter) {
  constexpr std::array words{"added", "deleted", "renamed", "copied", "retyped", "modified"};
  FileChange change{repository.path_of(item.name),
                    words[std::min(words.size() - 1, std::string_view("ADRCT").find(letter))]};
  if (item.old_name && (letter == 'R' || letter == 'C')) change.from = repository.path_of(*item.old_name);
  return change;
}

void take_headers(Status& status, State& state) {
  if (const auto& head = state.headers["branch.head"]; head != "(detached)") status.branch = head;
  if (const auto& commit = state.headers["branch.oid"]; commit != "(initial)") status.commit = commit;
  if (const auto& upstream = state.headers["branch.upstream"]; !upstream.empty()) status.upstream = upstream;
  // "+AHEAD -BEHIND"
  if (const auto& counts = state.headers["branch.ab"]; !counts.empty()) {
    status.ahead = std::stoull(counts);
    status.behind = std::stoull(counts.substr(counts.find('-') + 1));
  }
}

Result<State> read_changes(const Repository& repository, const Words& paths) {
  TENON_TRY(specs, repository.pathspecs(paths));
  // Where git knows none of the project's files, it would list just the folder that holds them.
  const char* untracked = repository.prefix().empty() ? "--untracked-files=normal" : "--untracked-files=all";
  return read_state(repository, Words{"--branch", "--ahead-behind", "--renames", untracked, "--"} + specs);
}

void take_items(Status& status, const Repository& repository, const State& state) {
  status.clean = status.clean && state.items.empty();
  const auto add = [&](auto& list, auto entry) {
    status.truncated |= list.size() == most_status_items;
    if (list.size() < most_status_items) list.push_back(std::move(entry));
  };
  for (const Item& item : state.items) {
    if (item.kind != Item::Kind::tracked) {
      add(item.kind == Item::Kind::conflicted ? status.conflicted : status.untracked,
          repository.path_of(item.name));
      continue;
    }
    if (item.staged != '.') add(status.staged, change_of(repository, item, item.staged));
    if (item.unstaged != '.') add(status.unstaged, change_of(repository, item, item.unstaged));
  }
}

Result<Status> give_status(const StatusInput& input, Call& call) {
  TENON_TRY(repository, Repository::open(call));
  TENON_TRY(state, read_changes(repository, input.paths));
  Status status{.clean = true};
  take_headers(status, state);
  take_items(status, repository, state);
  TENON_TRY(parts, submodules_at(repository, input.paths));
  Words changed;
  for (const auto& [submodule, paths] : parts) {
    TENON_TRY(inner, read_changes(submodule, paths));
    take_items(status, submodule, inner);
    if (!inner.items.empty()) changed.emplace_back(trim(submodule.place(), "/"));
  }
  if (!changed.empty()) status.submodules = std::move(changed);
  return status;
}

std::string status_text(const Status& status) {
  std::string text =
      status.branch ? "On branch " + *status.branch : "Detached at " + status.commit.value_or("");
  if (!status.commit) text += ", with no commit yet";
  if (status.upstream)
    text += concat(", ", status.ahead, " ahead of and ", status.behind, " behind ", *status.upstream);
  text += status.clean ? "\nNothing has changed.\n" : "\n";
  const auto section = [&](const char* title, const Words& lines) {
    if (!lines.empty()) text += concat(title, ":\n  ", join(lines, "\n  "), '\n');
  };
  const auto lines_of = [](const std::vector<FileChange>& changes) {
    Words lines;
    for (const auto& [path, change, from] : changes)
      lines.push_back(concat(change, ' ', from ? *from + " -> " : "", path));
    return lines;
  };
  section("Conflicted", status.conflicted);
  section("Staged", lines_of(status.staged));
  section("Not staged", lines_of(status.unstaged));
  section("Untracked", status.untracked);
  section("Submodules that need commits of their own (git commit --submodule)",
          status.submodules.value_or(Words()));
  return printable(text) + (status.truncated ? "[more left out: name fewer paths]\n" : "");
}

}  // namespace

void add_status(Module& module) {
  module.action("git status", "Show the branch, and what is staged, changed and untracked", give_status)
      .audience(Audience::all)
      .read_only()
      .idempotent()
      .untrusted()
      .render(status_text)
      .set("rendersForModels", true);
}

}  // namespace tenon::git
