// What a run did to the files: showing it, undoing and redoing it, and freeing what was kept for that.
#include "attendance.hpp"
#include "common/build_output.hpp"
#include "narration.hpp"
#include "question.hpp"
#include "tenon/support/encoding.hpp"
#include "verbs.hpp"

namespace tenon::runs {
namespace {

struct LastOrNamed {
  std::optional<std::string> id;
  static constexpr auto fields =
      tenon::fields(field("id", &LastOrNamed::id, "The run, or the start of its id. By default the last one")
                        .positional()
                        .not_empty());
};

struct UndoInput : LastOrNamed {
  bool dry_run = false;
  bool partial = false;
  bool force = false;
  static constexpr auto fields = std::tuple_cat(
      LastOrNamed::fields,
      tenon::fields(field("dryRun", &UndoInput::dry_run, "Only lists the files"),
                    field("partial", &UndoInput::partial, "Leaves the files that someone else changed too"),
                    field("force", &UndoInput::force, "Takes those files back too")));
};

struct PruneInput {
  double older_than = 0;
  bool all = false;
  bool dry_run = false;
  static constexpr auto fields =
      tenon::fields(field("olderThan", &PruneInput::older_than, "Only runs that ended so many days ago")
                        .range(0, 36500)
                        .defaulted(),
                    field("all", &PruneInput::all, "Also those of other projects"),
                    field("dryRun", &PruneInput::dry_run, "Only says how much it would free"));
};

Result<agent::Summary> summary_of(const Call& call, const std::string& id) {
  return call.use(agent::read_service, {id, std::numeric_limits<std::int64_t>::max()});
}

Result<agent::Summary> chosen_run(const Call& call, const LastOrNamed& input, bool undone) {
  return input.id ? summary_of(call, *input.id) : call.use(agent::last_change, {undone});
}

std::string undone_text(const workspace::Undone& undone, bool dry_run) {
  std::string text;
  for (const workspace::Changed& file : undone.restored) {
    const bool added = file.effect == workspace::Effect::added;
    if (!file.build_output)
      text +=
          concat(dry_run ? (added ? "would remove " : "would restore ") : (added ? "removed " : "restored "),
                 file.path, '\n');
  }
  if (const auto output = agent::build_output_in(undone.restored))
    text += concat(dry_run ? "would take" : "took", " back the build output: ", build_output_words(*output),
                   '\n');
  for (const workspace::Conflict& conflict : undone.conflicts) {
    text += concat(dry_run ? "would leave " : "left ", conflict.path, ", which someone else changed too",
                   conflict.theirs
                       ? concat("; the run replaced their version, which is kept in ", *conflict.theirs)
                       : "",
                   '\n');
  }
  for (const auto& path : undone.skipped) {
    text += path == "."
                ? "some changes cannot be restored: they were pruned, or there was no room to record them\n"
                : concat("cannot restore ", path, ": no copy was kept\n");
  }
  return text.empty() ? "No file needs restoring.\n" : text;
}

/// Whether the person wants the rest undone, where someone else has changed some of the files too.
Result<bool> offer_the_rest(Call& call, agent::Undoing wanted) {
  wanted.dry_run = wanted.partial = true;
  const auto planned = call.use(agent::undo, wanted);
  if (!planned || planned->conflicts.empty() || planned->restored.empty()) return false;
  call.print_error(printable(undone_text(*planned, true)));
  return confirm(call, wanted.redo ? "Redo the rest?" : "Undo the rest?");
}

Result<Json> take_back(const UndoInput& input, Call& call, bool redo) {
  TENON_TRY(run, chosen_run(call, input, redo));
  agent::Undoing wanted{run.id, input.dry_run, input.partial, input.force, redo};
  auto undone = call.use(agent::undo, wanted);
  if (!undone && undone.error().code == Code::conflict && !input.dry_run && has_a_person(call)) {
    TENON_TRY(accepted, offer_the_rest(call, wanted));
    wanted.partial = accepted;
    if (accepted) undone = call.use(agent::undo, wanted);
  }
  TENON_CHECK(undone);
  std::string text = input.id ? "" : concat("Run ", run.id, ": ", one_line(run.task, 60), '\n');
  text += undone_text(*undone, input.dry_run);
  if (!redo && !input.dry_run && !undone->restored.empty())
    text += concat("To take this back: ", same_command(call.instance()), " history redo ", run.id, '\n');
  call.attach(printable(text));
  if (!undone->skipped.empty() || !undone->conflicts.empty()) call.set_status(1);
  TENON_TRY(now, summary_of(call, run.id));
  Json shown = encode(*undone);
  shown.update({{"id", now.id}, {"status", name_of(now.status)}});
  return shown;
}

Result<std::optional<workspace::Patch>> show_diff(const LastOrNamed& input, Call& call) {
  TENON_TRY(run, chosen_run(call, input, false));
  TENON_TRY(made, call.use(agent::patch, {run.id}));
  if (!call.wants_text()) return std::optional(std::move(made));
  const bool for_a_person = call.info().caller.transport == "terminal" && ::isatty(STDOUT_FILENO) == 1;
  // A program gets what applies as it is.
  call.attach(for_a_person ? diff_for_terminal(made.text) : made.text);
  if (const auto output = agent::build_output_in(made.changed))
    call.print_error(printable(concat("Build output, not shown: ", build_output_words(*output), '\n')));
  if (made.text.empty()) call.print_error("It changed none of your files.\n");
  return std::nullopt;
}

std::string freed_words(const workspace::Pruned& pruned) {
  return concat((pruned.bytes + (1 << 19)) >> 20, " MiB of ", pruned.sessions,
                pruned.sessions == 1 ? " run" : " runs");
}

Result<Json> prune_runs(const PruneInput& input, Call& call) {
  workspace::Pruning wanted{input.older_than, input.all, input.dry_run || has_a_person(call)};
  TENON_TRY(pruned, call.use(agent::prune, wanted));
  if (wanted.dry_run && !input.dry_run && pruned.sessions > 0) {
    TENON_TRY(accepted, confirm(call, concat("Free ", freed_words(pruned),
                                             "? Their changes can then no longer be undone.")));
    if (!accepted) return fail(Code::cancelled, "nothing was pruned");
    wanted.dry_run = false;
    TENON_TRY(freed, call.use(agent::prune, wanted));
    pruned = freed;
  }
  call.attach(pruned.sessions == 0
                  ? "Nothing to free.\n"
                  : concat(input.dry_run ? "Would free " : "Freed ", freed_words(pruned), ".\n"));
  return Json{{"runs", pruned.sessions}, {"bytes", pruned.bytes}};
}

}  // namespace

void add_change_verbs(Module& module) {
  module.verb("history diff", "Show what a run changed, as a diff", show_diff).read_only();
  module
      .verb("history undo", "Restore the files that a run changed",
            [](const UndoInput& input, Call& call) { return take_back(input, call, false); })
      .set("priority", 30);
  module.verb("history redo", "Take an undo back",
              [](const UndoInput& input, Call& call) { return take_back(input, call, true); });
  module.verb("history prune", "Free what runs have kept for undoing", prune_runs);
}

}  // namespace tenon::runs
