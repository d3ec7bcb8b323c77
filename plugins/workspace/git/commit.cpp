// git_commit
#include "actions.hpp"
#include "common/fail_before_asking.hpp"
#include "history.hpp"
#include "hooks.hpp"
#include "submodules.hpp"
#include "tenon/contracts/agent.hpp"
#include "work_tree.hpp"

namespace tenon::git {
namespace {

struct CommitInput {
  std::optional<std::string> message;
  bool all = false;
  bool no_verify = false;
  bool amend = false;
  std::optional<std::string> submodule;
  static constexpr auto fields = tenon::fields(
      field("message", &CommitInput::message, "A subject, and then a blank line and a body")
          .not_empty()
          .short_flag('m'),
      field("all", &CommitInput::all, "First stage the changes to all tracked files").short_flag('a'),
      field("noVerify", &CommitInput::no_verify, "Skip the repository's hooks. Only if the user agrees"),
      field("amend", &CommitInput::amend,
            "Replace the last commit, unless it is pushed. Without a message it keeps its own"),
      field("submodule", &CommitInput::submodule, "Commit in the submodule at this path").path());
};

struct Committed {
  Commit commit;
  Words notes;
  /// The text gives the subject.
  bool quotes = true;
  static constexpr auto fields =
      tenon::fields(field("commit", &Committed::commit),
                    field("notes", &Committed::notes, "What git would have done besides"));
};

Error in_conflict(const Repository& repository, const std::string& name) {
  return {Code::conflict, concat(repository.path_of(name), " is in conflict"),
          "Resolve it, and stage it with git_add."};
}

/// The names of the tracked files with changes that are not staged. It refuses while any is in conflict.
Result<Words> unstaged_names(const Repository& repository) {
  TENON_TRY(specs, repository.pathspecs({}));
  TENON_TRY(state, read_state(repository, Words{"--no-renames", "--untracked-files=no", "--"} + specs));
  Words names;
  for (const Item& item : state.items) {
    if (item.kind == Item::Kind::conflicted) return fail(in_conflict(repository, item.name));
    if (item.unstaged != '.') names.push_back(item.name);
  }
  return names;
}

Result<> check_staged(const Repository& repository, bool amends) {
  TENON_TRY(text, repository.read({"diff", "--cached", "--name-status", "-z", "--no-renames", "--no-relative",
                                   "--ignore-submodules=dirty"}));
  const Words items = nul_items(text);
  Words names;
  for (std::size_t i = 1; i < items.size(); i += 2) {
    if (items[i - 1] == "U" && repository.shows(items[i])) return fail(in_conflict(repository, items[i]));
    names.push_back(items[i]);
  }
  std::error_code ignored;
  if (names.empty() && !amends &&
      !std::filesystem::exists(repository.site().own_folder + "/MERGE_HEAD", ignored))
    return fail(Code::conflict, "nothing is staged",
                "Stage the changes with git_add, or give `all`. For those in a submodule, give `submodule`.");
  if (std::ranges::all_of(names, [&](const std::string& name) { return repository.shows(name); })) return {};
  return fail(Code::forbidden, "changes that are hidden or outside the project are staged too",
              "Ask the user to commit or unstage them.");
}

Result<> check_message(const CommitInput& input) {
  if (input.message ? !trim(*input.message).empty() && input.message->find('\0') == std::string::npos
                    : input.amend)
    return {};
  return fail_at("/message", "the message is missing, blank or holds a NUL byte",
                 "Say what the commit does.");
}

/// The id of the commit that `amend` would replace. Empty without it.
Result<std::string> commit_to_replace(const Repository& repository, const CommitInput& input) {
  if (!input.amend) return "";
  TENON_TRY(head, repository.resolve("HEAD"));
  TENON_TRY(pushed, repository.read({"for-each-ref", "--count=1", "--format=%(refname:short)", "--contains",
                                     head, "refs/remotes"}));
  if (pushed.empty()) return std::move(head);
  return fail(Code::conflict, concat("the last commit is on ", trim(pushed), " already"),
              "Make a new commit instead.");
}

Result<> rehearse_commit(const CommitInput& input, Call& call) {
  TENON_CHECK(check_message(input));
  TENON_TRY(repository, open_named(call, input.submodule));
  TENON_CHECK(commit_to_replace(repository, input));
  TENON_TRY(to_stage, input.all ? unstaged_names(repository) : Words());
  return to_stage.empty() ? check_staged(repository, input.amend) : Result<>();
}

Result<Committed> run_commit(const CommitInput& input, Call& call) {
  TENON_CHECK(check_message(input));
  TENON_TRY(repository, open_named(call, input.submodule));
  TENON_TRY(replaced, commit_to_replace(repository, input));
  if (input.all) {
    TENON_TRY(unstaged, unstaged_names(repository));
    TENON_CHECK(stage(repository, unstaged));
  }
  TENON_CHECK(check_staged(repository, input.amend));
  TENON_TRY(given, input.message
                       ? Result<std::string>(*input.message)
                       : repository.read({"log", "--max-count=1", "--no-notes", "--pretty=format:%B"}));
  if (!given.ends_with('\n')) given += '\n';
  TENON_TRY(message, input.no_verify ? Result<std::string>(given) : run_commit_hooks(repository, given));
  TENON_CHECK(repository.change(
      {"commit", "--quiet", "--cleanup=whitespace", "--file=-", input.amend ? "--amend" : "--no-amend"},
      message));
  TENON_TRY(commit, read_commit(repository, "HEAD"));
  Committed committed{.commit = std::move(commit), .quotes = !is_for_an_agent(call) || message != given};
  if (input.amend) committed.notes.push_back(concat("It replaces ", short_id(replaced), '.'));
  if (repository.site().signs_commits)
    committed.notes.emplace_back("It is not signed: the user's keys are out of reach.");
  if (has_hook(repository, "post-commit")) committed.notes.emplace_back("The hook post-commit was not run.");
  return committed;
}

/// Staging asks nobody, so this question shows what was staged.
Result<std::string> preview_commit(const CommitInput& input, Call& call) {
  TENON_TRY(repository, open_named(call, input.submodule));
  TENON_TRY(state, read_state(repository, {"--no-renames", "--untracked-files=no"}));
  std::string text =
      concat(trim(input.message.value_or("")), "\n\n", input.amend ? "It replaces the last commit.\n" : "",
             input.no_verify ? "Without the repository's hooks.\n" : "");
  for (const Item& item : state.items) {
    const char change = item.staged == '.' && input.all ? item.unstaged : item.staged;
    if (change != '.') text += concat("  ", change, ' ', repository.path_of(item.name), '\n');
  }
  return text;
}

std::string committed_text(const Committed& committed) {
  std::string text = concat("Committed ", short_id(committed.commit.id),
                            committed.quotes ? ": " + committed.commit.subject : "", '\n');
  for (const auto& note : committed.notes) text += note + '\n';
  return printable(text);
}

}  // namespace

void add_commit(Module& module) {
  module.contribute(std::string(agent::preview_kind), "git_commit", preview_commit);
  fail_before_asking<CommitInput>(module, "git_commit", rehearse_commit, "git commit");
  module.action("git commit", "Commit what is staged", run_commit)
      .audience(Audience::all)
      .needs_approval()
      .untrusted()
      .prompt(
          "In the sandbox, `git` itself can only read. Change the repository with git_add, git_commit, "
          "git_branch, git_stash, git_restore and git_mv, which are also `tenon git add` and so on.")
      .render(committed_text)
      .set("rendersForModels", true);
}

}  // namespace tenon::git
