// git_stash
#include "actions.hpp"
#include "changed_files.hpp"
#include "stashing.hpp"
#include "submodules.hpp"
#include "tenon/contracts/host.hpp"

namespace tenon::git {
namespace {

enum class StashAction : std::uint8_t { push, pop, apply, list };
constexpr auto names_of(StashAction /*any*/) {
  return std::array{"push", "pop", "apply", "list"};
}

struct StashInput {
  StashAction action = StashAction::push;
  Words paths;
  std::optional<std::string> message;
  bool untracked = false;
  std::uint32_t entry = 0;
  std::optional<std::string> submodule;
  static constexpr auto fields = tenon::fields(
      field("action", &StashInput::action, "Unlike pop, apply keeps the stash").positional().defaulted(),
      field("paths", &StashInput::paths, "Push only these files and folders").positional().path().defaulted(),
      field("message", &StashInput::message, "What the stash holds").short_flag('m'),
      field("untracked", &StashInput::untracked, "Push untracked files too").short_flag('u'),
      field("entry", &StashInput::entry, "Which to pop or apply; 0 is the newest").defaulted(),
      field("submodule", &StashInput::submodule, "Work in the submodule at this path").path());
};

struct StashOutcome {
  std::optional<ChangedFiles> files;
  Words left;
  Words stashes;
  /// For the text.
  StashAction action = StashAction::list;
  static constexpr auto fields =
      tenon::fields(field("files", &StashOutcome::files),
                    field("left", &StashOutcome::left, "Read-only files, which keep their changes"),
                    field("stashes", &StashOutcome::stashes, "The messages of the newest 100, newest first"));
};

Result<Words> list_stashes(const Repository& repository) {
  TENON_TRY(newest, repository.find_commit("refs/stash"));
  if (!newest) return Words();
  TENON_TRY(text, repository.read({"log", "--walk-reflogs", "--max-count=100", "-z", "--format=%gs",
                                   "refs/stash", "--"}));
  return nul_items(text);
}

Result<StashOutcome> push(const Repository& repository, const StashInput& input) {
  TENON_CHECK(repository.call().use(
      host::approve,
      {concat("it stashes the changes to ", input.paths.empty() ? "all files" : join(input.paths, ", "),
              input.untracked ? ", with the untracked ones" : "")}));
  TENON_TRY(stashed, push_stash(repository, input.paths, input.message, input.untracked));
  return StashOutcome{ChangedFiles::of(repository, stashed.names),
                      ChangedFiles::of(repository, stashed.left).paths};
}

Result<StashOutcome> bring_back(const Repository& repository, const StashInput& input) {
  const std::string name = concat("stash@{", input.entry, '}');
  TENON_TRY(known, list_stashes(repository));
  if (input.entry >= known.size())
    return fail(Code::not_found, concat("there is no ", name), "The action list shows the stashes.");
  TENON_TRY(id, repository.resolve("refs/" + name));
  TENON_CHECK(
      repository.call().use(host::approve, {concat("it applies the stash '", known[input.entry], '\'')}));
  TENON_TRY(names, apply_stash(repository, id));
  // The user may have stashed something while they were asked.
  if (input.action == StashAction::pop && repository.resolve("refs/" + name) == id)
    TENON_CHECK(repository.change({"stash", "drop", "--quiet", name}));
  return StashOutcome{ChangedFiles::of(repository, names)};
}

Result<StashOutcome> run_stash(const StashInput& input, Call& call) {
  const bool pushes = input.action == StashAction::push;
  if (!pushes && (!input.paths.empty() || input.message || input.untracked))
    return fail(Code::validation, "only push takes paths, a message or `untracked`",
                "Choose a stash with `entry`.");
  TENON_TRY(repository, input.submodule ? open_named(call, input.submodule) : open_for(call, input.paths));
  TENON_TRY(outcome, pushes                              ? push(repository, input)
                     : input.action == StashAction::list ? StashOutcome()
                                                         : bring_back(repository, input));
  TENON_TRY(stashes, list_stashes(repository));
  outcome.stashes = std::move(stashes);
  outcome.action = input.action;
  return std::move(outcome);
}

std::string stash_text(const StashOutcome& outcome) {
  if (outcome.files) {
    return printable(outcome.files->text(outcome.action == StashAction::push ? "Stashed" : "Brought back") +
                     (outcome.left.empty()
                          ? ""
                          : concat("Read-only, and so left as they are: ", join(outcome.left, ", "), '\n')));
  }
  std::string text = outcome.stashes.empty() ? "No stashes.\n" : "";
  for (std::size_t entry = 0; entry < outcome.stashes.size(); ++entry)
    text += concat(entry, ": ", outcome.stashes[entry], '\n');
  return printable(text);
}

}  // namespace

void add_stash(Module& module) {
  module.action("git stash", "Put changes aside, bring them back, or list the stashes", run_stash)
      .audience(Audience::all)
      .untrusted()
      .render(stash_text)
      .set("rendersForModels", true);
}

}  // namespace tenon::git
