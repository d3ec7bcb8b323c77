#include "services/services.hpp"
#include "sessions.hpp"
#include "undo/diff.hpp"
#include "undo/pruning.hpp"

namespace tenon::workspace {
namespace {

Error about(const std::string& id, Error error) {
  error.message = concat("cannot use the undo data of '", id, "': ", error.message);
  return error;
}

/// That of an open session, or else that of one that has ended.
Result<std::shared_ptr<Keeper>> keeper_for(Session& current, const std::string& id) {
  if (auto own = current.keeper_of(id)) return own;
  return Keeper::open(current.layout(), History::folder_of(current.layout(), id), {.must_exist = true})
      .map_error([&](Error error) { return about(id, std::move(error)); });
}

/// An undo moves each edit from the session's history to that of its undo, and a redo moves it back.
Result<Undone> undo_session(const Undoing& input, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  if (auto trial = input.id == current->id() ? current->end_trial() : std::nullopt) return std::move(*trial);
  if (current->is_draft() && !input.dry_run)
    return fail(Code::read_only, "a draft session changes no file", "Undo from another session.");
  const Layout& layout = current->layout();
  TENON_TRY(held, ProjectLock::take(layout, &call));
  const std::unique_lock moving(current->project().places);
  TENON_TRY(done, keeper_for(*current, input.id));
  const auto locked = done->lock();
  TENON_TRY(undone, Keeper::open(layout, History::folder_of_undo(layout, input.id), {}));
  const Edits& edits = done->edits();
  if (!input.dry_run && !input.redo && !stored_diff(done->history()->folder()))
    store_diff(layout, *done->history(), edits);

  Keeper& from = input.redo ? *undone : *done;
  Keeper& into = input.redo ? *done : *undone;
  auto restored = restore(layout, held, *from.history(),
                          {.dry_run = input.dry_run,
                           .partial = input.partial,
                           .force = input.force,
                           .redo = input.redo,
                           .keeper = &into});
  TENON_CHECK(from.reload());
  return restored;
}

Result<Patch> give_patch(const KeptName& input, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  TENON_TRY(keeper, keeper_for(*current, input.id));
  const auto locked = keeper->lock();
  const History& history = *keeper->history();
  const Edits& edits = keeper->edits();
  if (edits.empty() && history.is_incomplete())
    return fail(about(input.id,
                      {Code::not_found, "it was pruned", "The run's last event has the start of its diff."}));
  const auto stored =
      current->keeper_of(input.id) && !edits.empty() ? std::nullopt : stored_diff(history.folder());
  return Patch{stored ? *stored : store_diff(current->layout(), history, edits),
               changes_in(current->layout(), edits)};
}

Result<Pruned> prune_sessions(const Pruning& input, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  return prune_histories(current->layout(), input);
}

}  // namespace

void add_undo_services(Module& module) {
  module.service(undo, undo_session);
  module.service(patch, give_patch).read_only();
  module.service(prune, prune_sessions);
}

}  // namespace tenon::workspace
