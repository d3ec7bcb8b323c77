// Reading the journal, and undoing a run.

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

Result<workspace::Undone> undo_run(const Undoing& wanted, Call& call) {
  TENON_TRY(found, find_run(call, wanted.run));
  if (found.root != call.instance().root())
    return fail(Code::conflict, concat("run ", found.id, " belongs to the project ", found.root),
                "Name that folder with -C.");
  if (found.parent)
    return fail(Code::conflict, concat("run ", found.id, " was delegated, so its changes are its parent's"),
                concat("Undo run ", *found.parent, '.'));
  if (found.status == Status::undone)
    return fail(Code::conflict, concat("run ", found.id, " is already undone"),
                "Nothing is left to restore.");
  TENON_TRY(claim, claim_thread(call.instance(), found.id, found.thread));
  State state;
  TENON_CHECK(read_events(call, found.id, 0, [&](const Json& event) { state.apply(event); }));
  if (state.progress.task.mode != Mode::change || !state.progress.tried_a_change) return workspace::Undone{};
  TENON_TRY(undone, call.use(workspace::undo, {found.id, wanted.dry_run}));
  if (wanted.dry_run) return std::move(undone);
  Json event = encode(undone);
  event["type"] = "undone";
  Recording how{
      true,
      {set_status(found.id, Status::undone),
       {"UPDATE agent_approvals SET status = 'expired' WHERE run = $1 AND status = 'pending'", {found.id}}}};
  TENON_CHECK(Journal(call, claim, found.id, std::move(state)).record(std::move(event), std::move(how)));
  return std::move(undone);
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
}

}  // namespace tenon::agent
