#include "undo/savepoint.hpp"

#include "disk/attributes.hpp"
#include "undo/restore.hpp"

namespace tenon::workspace {

Savepoint::~Savepoint() {
  if (history_) remove_tree(folder_);
}

Result<> Savepoint::open_history() {
  if (history_) return {};
  TENON_TRY(history, History::open(layout_, folder_, true));
  history_ = std::move(history);
  make_folder(folder_ + "/files", 0700);
  // This gives the log its mark.
  TENON_CHECK(history_->read());
  return {};
}

bool Savepoint::store(const Step& step, const Stamp& stamp, Edit& edit) {
  if (!open_history()) return false;
  std::string name = concat(++files_stored_);
  // Through another name, the file could still be written.
  const bool linked =
      step.use != Use::write && stamp.links == 1 && make_hard_link(step.path, history_->path_of(name));
  if (!linked) {
    if (bytes_copied_ + stamp.occupied > layout_.undo_bytes || !has_room(folder_, stamp.occupied) ||
        !copy_file(step.path, history_->path_of(name)))
      return false;
    bytes_copied_ += stamp.occupied;
  }
  edit.keeping = Keeping::stored;
  edit.file = std::move(name);
  return true;
}

bool Savepoint::save(const Step& step, const std::optional<Stamp>& stamp) {
  const auto [entry, is_first] = edits_.try_emplace(step.path);
  Edit& edit = entry->second;
  if (is_first) {
    edit.before = Mark::of(step.path, stamp, false);
    if (edit.before.type == FileType::file) edit.keeping = Keeping::in_project;
  }
  if (!stamp || stamp->identity != edit.before.identity) return true;
  if ((step.sets_attributes || stamp->is_folder()) && !edit.before.attributes)
    edit.before.attributes = attributes_of(step.path);
  return edit.keeping != Keeping::in_project || step.use == Use::touch || store(step, *stamp, edit);
}

std::set<std::string> Savepoint::changed_since(std::int64_t nanoseconds) const {
  std::set<std::string> changed;
  for (const auto& [path, edit] : edits_) {
    const auto stamp = stamp_of(path);
    if (stamp && !stamp->is_folder() && stamp->changed > nanoseconds) changed.insert(path);
  }
  return changed;
}

Result<> Savepoint::roll_back(std::shared_mutex& places, Keeper* keeper) {
  if (edits_.empty()) return {};
  TENON_CHECK(open_history());
  TENON_TRY(held, ProjectLock::take(layout_, nullptr));
  const std::unique_lock moving(places);
  const auto locked = keeper != nullptr ? keeper->lock() : std::unique_lock<std::mutex>();
  if (keeper != nullptr) keeper->note_closings();
  std::string records;
  for (auto& [path, edit] : edits_) {
    edit.left = Mark::of(path, stamp_of(path), false);
    records += history_->record(path, edit);
  }
  if (!history_->append(records)) return fail(system_error("write", folder_));
  TENON_CHECK(restore(layout_, held, *history_,
                      {.partial = true, .force = true, .old_times = true, .keeper = keeper}));
  return {};
}

}  // namespace tenon::workspace
