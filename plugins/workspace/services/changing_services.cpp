#include "services/services.hpp"
#include "sessions.hpp"

namespace tenon::workspace {
namespace {

Result<std::shared_ptr<ProjectLock>> wait_for_lock(const Session& current, const Call& call) {
  TENON_TRY(taken, ProjectLock::take(current.layout(), call));
  return std::make_shared<ProjectLock>(std::move(taken));
}

Result<Lock> lock_project(const Nothing& /*input*/, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  TENON_TRY(taken, wait_for_lock(*current, call));
  TENON_TRY(handle, call.hold(std::move(taken), {.for_caller = true, .exclusive = true}));
  return Lock{handle};
}

Result<std::vector<Changed>> change_files(const Change& wanted, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  std::shared_ptr<ProjectLock> held;
  if (wanted.lock || !wanted.dry_run) {
    TENON_TRY(taken, wanted.lock ? call.take<ProjectLock>(*wanted.lock) : wait_for_lock(*current, call));
    held = std::move(taken);
  }
  TENON_TRY(view, current->view(call));
  TENON_TRY(operations, rehearse(view, wanted, call.bytes()));
  if (!wanted.dry_run) {
    TENON_CHECK(call.proceed());
    TENON_CHECK(current->apply(operations, *held));
    held.reset();
    TENON_CHECK(Sessions::save_if_default(call, *current));
  }
  std::vector<Changed> changed;
  changed.reserve(operations.size());
  for (const Checked& checked : operations) {
    if (!checked.spared) changed.push_back({checked.to.value_or(checked.path).shown(), checked.effect});
  }
  return changed;
}

Result<Undone> undo_session(const Undoing& input, Call& call) {
  TENON_TRY(current, Sessions::of(call));
  TENON_TRY(held, wait_for_lock(*current, call));
  TENON_TRY(view, current->view(call));
  return current->undo(view, *held, input);
}

}  // namespace

void add_changing_services(Module& module) {
  module.service(lock, lock_project).serves_confined();
  module.service(change, change_files).serves_confined();
  module.service(undo, undo_session);
}

}  // namespace tenon::workspace
