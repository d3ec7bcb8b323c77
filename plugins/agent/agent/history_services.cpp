// Reading the journal, and a run's changes.

#include "common/build_output.hpp"
#include "journal/approvals.hpp"
#include "journal/claim.hpp"
#include "journal/journal.hpp"
#include "journal/tables.hpp"
#include "services.hpp"

namespace tenon::agent {
namespace {

Result<Summary> read_run(const Reading& wanted, Call& call) {
  TENON_TRY(found, find_run(call, wanted.run));
  TENON_CHECK(read_events(call, found.id, wanted.after, [&](const Json& event) { call.emit(event); }));
  return std::move(found);
}

/// One whose changes this project keeps.
Result<Summary> find_own_run(const Call& call, const std::string& id) {
  TENON_TRY(found, find_run(call, id));
  if (found.root != call.instance().root())
    return fail(Code::conflict, concat("run ", found.id, " belongs to the project ", found.root),
                "Name that folder with -C.");
  if (found.parent)
    return fail(Code::conflict, concat("run ", found.id, " was delegated, so its changes are its parent's"),
                concat("Name run ", *found.parent, '.'));
  return std::move(found);
}

/// What a run's events say of its changes.
struct Course {
  State state;
  /// Before any undo. Without an end it is `running`, which shows as `interrupted`.
  Status status = Status::running;
  std::optional<Outcome> outcome;
  /// In milliseconds, unless it has been redone since.
  std::optional<std::int64_t> undone_at;

  bool may_have_changed() const {
    return state.progress.task.mode == Mode::change && state.progress.tried_a_change;
  }

  static Result<Course> of(const Call& call, const std::string& run) {
    Course course;
    TENON_CHECK(read_events(call, run, 0, [&](const Json& event) { course.take(event); }));
    return course;
  }

  void take(const Json& event) {
    state.apply(event);
    const auto type = text_of(event, "type");
    if (type == "runResumed") outcome.reset();
    if (type == "runFinished") outcome = decode<Outcome>(event).value_or(Outcome());
    status = outcome ? outcome->status : Status::running;
    if (type == "undone" || is_true(event, "rolledBack")) undone_at = member_as<std::int64_t>(event, "time");
    if (type == "redone") undone_at.reset();
  }
};

Result<workspace::Undone> undo_run(const Undoing& wanted, Call& call) {
  TENON_TRY(found, find_own_run(call, wanted.run));
  TENON_TRY(claim, claim_thread(call.instance(), found.id, found.thread));
  TENON_TRY(course, Course::of(call, found.id));
  if (wanted.redo && !course.undone_at)
    return fail(Code::conflict, concat("run ", found.id, " is not undone"),
                "`tenon history list` shows the runs.");
  if (!course.may_have_changed()) return workspace::Undone{};
  TENON_TRY(undone,
            call.use(workspace::undo, {found.id, wanted.dry_run, wanted.partial, wanted.force, wanted.redo}));
  if (!wanted.redo && course.undone_at && undone.restored.empty() && undone.conflicts.empty())
    return fail(Code::conflict, concat("run ", found.id, " is already undone"),
                concat("`tenon history redo ", found.id, "` brings its changes back."));
  if (wanted.dry_run) return std::move(undone);
  workspace::Undone shortened = undone;
  shorten_build_output(shortened.restored);
  Json event = encode(shortened);
  // After a redo of a part, the rest can still be redone.
  const bool redone = wanted.redo && undone.conflicts.empty();
  if (wanted.redo && !redone) return std::move(undone);
  event["type"] = redone ? "redone" : "undone";
  // Its approval has expired, so a run that was parked no longer is.
  const Status former = course.status == Status::parked ? Status::running : course.status;
  Recording how{
      true,
      {set_status(found.id, redone ? former : Status::undone),
       {"UPDATE agent_approvals SET status = 'expired' WHERE run = $1 AND status = 'pending'", {found.id}}}};
  TENON_CHECK(
      Journal(call, claim, found.id, std::move(course.state)).record(std::move(event), std::move(how)));
  return std::move(undone);
}

Result<Summary> find_last_change(const LastChange& wanted, Call& call) {
  constexpr std::uint32_t most_runs = 200;
  TENON_TRY(runs, list_runs(call, {.limit = most_runs}));
  std::optional<std::pair<std::int64_t, Summary>> last_undone;
  for (Summary& run : runs) {
    const bool may_be_undone = run.status == Status::undone || run.status == Status::checks_failed;
    if (run.parent || (wanted.undone && !may_be_undone)) continue;
    TENON_TRY(course, Course::of(call, run.id));
    if (course.undone_at && (!last_undone || *course.undone_at > last_undone->first))
      last_undone = {*course.undone_at, run};
    if (wanted.undone || course.undone_at || !course.may_have_changed()) continue;
    // Where that cannot be told, as while it runs, the undo says why.
    const auto made = call.use(workspace::patch, {run.id});
    if (!made || !made->changed.empty()) return std::move(run);
  }
  if (wanted.undone && last_undone) return std::move(last_undone->second);
  return fail(Code::not_found,
              wanted.undone ? "no recent run of this project is undone"
                            : "no recent run of this project has changes to undo",
              "`tenon history list` shows the runs.");
}

Result<workspace::Patch> give_patch(const Reading& wanted, Call& call) {
  TENON_TRY(found, find_own_run(call, wanted.run));
  TENON_TRY(course, Course::of(call, found.id));
  if (course.may_have_changed()) return call.use(workspace::patch, {found.id});
  const Outcome proposal = course.outcome.value_or(Outcome());
  return workspace::Patch{proposal.diff.value_or(""), proposal.changed};
}

Result<workspace::Pruned> prune_runs(const workspace::Pruning& wanted, Call& call) {
  workspace::Pruning sparing = wanted;
  TENON_TRY(parked, db::query(call, "SELECT id FROM agent_runs WHERE status = 'parked'"));
  for (const db::Row& row : parked.rows) sparing.spare.push_back(row[0]);
  return call.use(workspace::prune, sparing);
}

}  // namespace

void add_history_services(Module& module) {
  module
      .service(list,
               [](const Listing& wanted, Call& call) -> Result<Runs> {
                 TENON_TRY(found, list_runs(call, wanted));
                 return Runs{std::move(found)};
               })
      .read_only();
  module
      .service(approvals,
               [](const Listing& wanted, Call& call) -> Result<Approvals> {
                 TENON_TRY(found, waiting_approvals(call, wanted));
                 return Approvals{std::move(found)};
               })
      .read_only();
  module.service(read_service, read_run).read_only();
  module.service(undo, undo_run);
  module.service(last_change, find_last_change).read_only();
  module.service(patch, give_patch).read_only();
  module.service(prune, prune_runs);
}

}  // namespace tenon::agent
