#include "undo/history.hpp"

#include <sys/file.h>

#include "undo/migration.hpp"

namespace tenon::workspace {
namespace {

constexpr std::size_t largest_log = std::size_t{4} << 30;

/// For the last sign of life to be late, and for the sandbox's processes to follow their host.
constexpr std::int64_t time_to_die = 250 * millisecond;

/// What is there now is the session's work, unless it has changed since the session was last alive.
void close_edit(const std::string& path, Edit& edit, std::int64_t alive) {
  edit.open = false;
  const auto stamp = stamp_of(path);
  if (edit.left.fits(path, stamp) && (!stamp || stamp->identity == edit.left.identity)) return;
  if (!stamp || stamp->is_folder() || stamp->changed <= alive + time_to_die) {
    edit.left = Mark::of(path, stamp, true);
  } else if (!edit.left.fits(path, stamp)) {
    edit.left = Mark::unknown();
  }
}

}  // namespace

std::string History::folder_of(const Layout& layout, std::string_view id) {
  return concat(layout.project_state(), "/undo/", digest(id));
}

Result<History> History::open(const Layout& layout, std::string folder, bool make) {
  History history(layout, std::move(folder));
  const std::string log = history.folder_ + "/log";
  if (make && !make_folders(history.folder_, 0700)) return fail(system_error("create", history.folder_));
  history.log_ = open_exact(log, O_RDWR | O_APPEND | (make ? O_CREAT : 0), make ? 0600 : 0);
  if (!history.log_ && errno == ENOENT && !make) {
    return fail(Code::not_found, "nothing is kept of it in this project",
                "It has expired, or it ran in another project or on another machine.");
  }
  if (!history.log_) return fail(system_error("write", log));
  if (::flock(history.log_.get(), LOCK_EX | LOCK_NB) != 0)
    return fail(Code::conflict, "it is still running", "Stop it, or wait for it to end.");
  // One that was pruned or migrated meanwhile has another log.
  TENON_TRY(migrated, migrate_from_first_format(layout, history.folder_, history.log_.get()));
  const auto named = stamp_of(log);
  const auto locked = stamp_at(history.log_.get(), "");
  if (migrated || !named || !locked || !named->same_entry(*locked))
    return open(layout, history.folder_, make);
  return history;
}

Result<Edits> History::read() const {
  const std::string path = folder_ + "/log";
  const auto stamp = stamp_at(log_.get(), "");
  if (!stamp || ::lseek(log_.get(), 0, SEEK_SET) != 0) return fail(system_error("read", path));
  TENON_TRY(text, read_all(log_.get(), path, largest_log));
  TENON_TRY(log, parse_log(layout_->root, text, path));
  std::string mended(log.whole == 0 ? log_mark : "");
  for (auto& [changed, edit] : log.edits) {
    if (!edit.open) continue;
    close_edit(changed, edit, stamp->modified);
    mended += record(changed, edit);
  }
  if (log.whole < text.size() && ::ftruncate(log_.get(), static_cast<off_t>(log.whole)) != 0)
    return fail(system_error("write", path));
  if (!append(mended)) return fail(system_error("write", path));
  return std::move(log.edits);
}

bool History::append(std::string_view records) const {
  std::size_t written = 0;
  while (written < records.size()) {
    const auto count = ::write(log_.get(), records.data() + written, records.size() - written);
    if (count < 0 && errno != EINTR) break;
    if (count > 0) written += static_cast<std::size_t>(count);
  }
  if (written == records.size()) return true;
  const int cause = errno;
  std::ignore = ::ftruncate(log_.get(), ::lseek(log_.get(), 0, SEEK_END) - static_cast<off_t>(written));
  errno = cause;
  return false;
}

std::string History::record(const std::string& path, const Edit& edit) const {
  return record_of(layout_->root, path, edit);
}

std::string History::drop(const std::string& path, const Edit& edit) const {
  for (const std::string* file : {&edit.file, &edit.theirs}) {
    if (!file->empty()) ::unlink(path_of(*file).c_str());
  }
  return removal_of(layout_->root, path);
}

bool History::is_incomplete() const {
  const auto stamp = stamp_at(log_.get(), "");
  return stamp && (stamp->mode & S_IXUSR) != 0;
}

}  // namespace tenon::workspace
