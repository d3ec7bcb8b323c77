#include "change/transaction.hpp"

#include <ranges>
#include <thread>

#include "disk/attributes.hpp"
#include "disk/lock.hpp"
#include "disk/paths.hpp"
#include "disk/records.hpp"
#include "tenon/support/number.hpp"

namespace tenon::workspace {
namespace {

constexpr std::string_view journal_mark = "tenon journal 1\n";

std::string identity_of(const std::string& path) {
  const auto stamp = stamp_of(path);
  return stamp ? concat(stamp->inode, ':', stamp->size, ':', stamp->modified) : "";
}

/// False if it must be tried again. Taking a step back twice, or one that was never taken, does no harm.
bool take_back(const Transaction::Step& step) {
  const auto& [kind, path, other, identity] = step;
  if (kind == "folder") ::unlinkat(open_parent(path).get(), leaf_of(path).c_str(), AT_REMOVEDIR);
  if (kind == "mode") set_mode(path, static_cast<mode_t>(number_in(other)));
  if (kind == "attributes") set_attributes(path, other);
  if (kind == "stage") return !stamp_of(path) || remove_tree(path);
  if (kind == "move" || kind == "remove")
    return stamp_of(path) || !stamp_of(other) || rename_exact(other, path);
  if (kind == "overwrite") {
    if (!stamp_of(other) || !stamp_of(path)) return true;
    return copy_over(other, path) && set_modified(path, parse_number<std::int64_t>(identity));
  }
  if (kind != "install") return true;
  // A file that someone has edited since stays.
  const std::string now = identity_of(path);
  if (!stamp_of(other)) return now != identity || remove_tree(path);
  return now == identity || now.empty() ? rename_exact(other, path, true) : remove_tree(other);
}

void drop_leftovers(const std::vector<Transaction::Step>& steps) {
  Folders leftovers;
  for (const auto& [kind, path, other, identity] : steps) {
    if (kind == "move" || kind == "remove") {
      // The old names stay listed, since a move to another disk leaves them where they were.
      for (const auto& leftover :
           Folders(all_below(leftovers, path).begin(), all_below(leftovers, path).end())) {
        leftovers.insert(rebased(leftover, path, other));
      }
    }
    if (kind == "install" || kind == "remove" || kind == "overwrite") leftovers.insert(other);
  }
  for (const auto& leftover : leftovers) remove_tree(leftover);
}

Result<> close_journal(const std::string& journal, const std::vector<Transaction::Step>& steps) {
  if (!steps.empty() && steps.back()[0] == "commit") {
    drop_leftovers(steps);
  } else {
    std::size_t size = journal_mark.size();
    for (const auto& step : steps) size += record_text(step).size();
    for (const auto& step : steps | std::views::reverse) {
      if (!take_back(step)) {
        Error error = system_error("roll back an interrupted change of", step[1]);
        error.hint = concat("Remove the cause, or delete ", journal, " to keep the files as they are.");
        return fail(error);
      }
      size -= record_text(step).size();
      std::ignore = ::truncate(journal.c_str(), static_cast<off_t>(size));
    }
  }
  ::unlink(journal.c_str());
  return {};
}

Result<> close_abandoned(const std::string& journal) {
  if (!stamp_of(journal)) return {};
  TENON_TRY(text, read_file(journal));
  TENON_TRY(kept, after_mark(text, journal_mark, journal));
  return close_journal(journal, parse_records<4>(kept));
}

}  // namespace

Result<ProjectLock> ProjectLock::over(const Layout& layout, Descriptor locked) {
  ProjectLock held;
  held.file_ = std::move(locked);
  held.journal_ = layout.project_state() + "/journal";
  TENON_CHECK(close_abandoned(held.journal_));
  return held;
}

Result<ProjectLock> ProjectLock::take(const Layout& layout, const Call* call) {
  TENON_TRY(locked, await_lock(layout.project_state() + "/lock", call));
  return over(layout, std::move(locked));
}

Result<> ProjectLock::recover(const Layout& layout, const Call& call) {
  const std::string folder = layout.project_state();
  while (::access((folder + "/journal").c_str(), F_OK) == 0) {
    TENON_TRY(locked, try_lock(folder + "/lock"));
    if (locked) return over(layout, std::move(locked)).map([](const ProjectLock& /*held*/) {});
    TENON_CHECK(call.proceed());
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return {};
}

Transaction::Transaction(const ProjectLock& held, bool several) : journal_path_(held.journal()) {
  if (several) watchdog_.emplace(held.descriptor(), [&] { std::ignore = close_abandoned(journal_path_); });
}

void Transaction::roll_back() {
  // If this fails, the journal stays, and the next user of the project is told.
  if (journal_) std::ignore = close_journal(journal_path_, steps_);
  journal_.close();
}

Result<> Transaction::log(Step step) {
  const std::string_view mark = journal_ ? std::string_view() : journal_mark;
  if (!journal_) journal_ = open_exact(journal_path_, O_WRONLY | O_CREAT | O_EXCL | O_APPEND, 0600);
  if (!journal_) return fail(system_error("write", journal_path_));
  TENON_CHECK(write_all(journal_.get(), std::string(mark) + record_text(step), journal_path_));
  steps_.push_back(std::move(step));
  return {};
}

Result<> Transaction::create_folders(std::string_view real, const JailedPath& cause) {
  if (stamp_of(real)) return {};
  TENON_CHECK(create_folders(parent_of(real), cause));
  TENON_CHECK(log({"folder", std::string(real)}));
  if (!make_folder(real)) return fail(system_error("create the folder of", cause.shown()));
  return {};
}

Result<std::string> Transaction::stage(const JailedPath& path) {
  TENON_CHECK(create_folders(parent_of(path.real()), path));
  std::string staged = staging_path(path.real());
  TENON_CHECK(log({"stage", staged}));
  return staged;
}

Result<> Transaction::install(const std::string& staged, const JailedPath& path) {
  const std::string old = staging_path(path.real());
  const auto present = stamp_of(path.real());
  if (present && present->is_folder()) return fail(system_error("write", path.shown(), EISDIR));
  TENON_CHECK(log({"install", path.real(), old, identity_of(staged)}));
  const Descriptor parent = open_parent(path.real());
  // A second name keeps the old file without a moment in which the path is missing.
  const bool kept =
      !present ||
      ::linkat(parent.get(), leaf_of(path.real()).c_str(), parent.get(), leaf_of(old).c_str(), 0) == 0 ||
      rename_exact(path.real(), old);
  if (!kept || !rename_exact(staged, path.real(), present.has_value()))
    return fail(system_error("write", path.shown()));
  return {};
}

Result<> Transaction::write(const JailedPath& path, std::string_view content, std::optional<mode_t> mode) {
  TENON_TRY(staged, prepare(path, content, mode));
  return install(staged, path);
}

Result<std::string> Transaction::prepare(const JailedPath& path, std::string_view content,
                                         std::optional<mode_t> mode, bool flushes) {
  TENON_TRY(staged, stage(path));
  struct stat old{};
  const bool existed =
      ::fstatat(open_parent(staged).get(), leaf_of(path.real()).c_str(), &old, AT_SYMLINK_NOFOLLOW) == 0 &&
      S_ISREG(old.st_mode);
  if (existed && !mode) mode = old.st_mode & 07777;
  Descriptor file = open_exact(staged, O_WRONLY | O_CREAT | O_EXCL, mode ? 0600 : 0666);
  if (!file) return fail(system_error("write", path.shown()));
  TENON_CHECK(write_all(file.get(), content, path.shown()));
  if (existed) {
    keep_owner(file.get(), old);
    copy_attributes(path.real(), file.get());
  }
  struct stat made{};
  if ((mode && ::fchmod(file.get(), *mode) != 0) ||
      (flushes ? ::fsync(file.get()) : ::fstat(file.get(), &made)) != 0)
    return fail(system_error("write", path.shown()));
  if (!flushes) unflushed_.try_emplace(made.st_dev, std::move(file));
  return std::move(staged);
}

Result<> Transaction::flush_disks() {
  for (const auto& [disk, file] : std::exchange(unflushed_, {})) {
    if (::syncfs(file.get()) != 0) return fail(system_error("write", "the changed files"));
  }
  return {};
}

Result<> Transaction::place(const JailedPath& path, const std::string& source, mode_t mode,
                            std::optional<std::int64_t> modified) {
  TENON_TRY(staged, stage(path));
  if (!(make_hard_link(source, staged) || copy_file(source, staged)) || !set_mode(staged, mode))
    return fail(system_error("restore", path.shown()));
  set_modified(staged, modified);
  return install(staged, path);
}

Result<> Transaction::overwrite(const JailedPath& path, const std::string& source, mode_t mode,
                                std::optional<std::int64_t> modified) {
  const auto present = stamp_of(path.real());
  TENON_TRY(staged, stage(path));
  // Another user's file can be replaced, but cannot get its mode and its time back.
  if (!present || !this->mode(path, present->mode | S_IRUSR | S_IWUSR) || !copy_file(path.real(), staged) ||
      !open_exact(path.real(), O_WRONLY | O_NONBLOCK)) {
    remove_tree(staged);
    return place(path, source, mode, modified);
  }
  TENON_CHECK(log({"overwrite", path.real(), staged, std::to_string(present->modified)}));
  if (!copy_over(source, path.real())) return fail(system_error("restore", path.shown()));
  set_modified(path.real(), modified);
  return this->mode(path, mode);
}

Result<> Transaction::link(const JailedPath& path, const std::string& target) {
  TENON_TRY(staged, stage(path));
  if (!make_link(staged, target)) return fail(system_error("link", path.shown()));
  return install(staged, path);
}

Result<> Transaction::pipe(const JailedPath& path, mode_t mode) {
  TENON_TRY(staged, stage(path));
  if (!make_named_pipe(staged) || !set_mode(staged, mode)) return fail(system_error("restore", path.shown()));
  return install(staged, path);
}

Result<> Transaction::folder(const JailedPath& path, mode_t mode) {
  TENON_CHECK(create_folders(path.real(), path));
  return this->mode(path, mode | S_IRWXU);
}

Result<> Transaction::remove(const JailedPath& path) {
  const std::string old = staging_path(path.real());
  TENON_CHECK(log({"remove", path.real(), old}));
  if (!rename_exact(path.real(), old)) return fail(system_error("remove", path.shown()));
  return {};
}

Result<> Transaction::move(const JailedPath& from, const JailedPath& to) {
  TENON_CHECK(create_folders(parent_of(to.real()), to));
  TENON_CHECK(log({"move", from.real(), to.real()}));
  if (rename_exact(from.real(), to.real())) return {};
  if (errno != EXDEV) return fail(system_error("move", concat(from.shown(), " to ", to.shown())));
  TENON_CHECK(copy(from, to));
  return remove(from);
}

Result<> Transaction::copy(const JailedPath& from, const JailedPath& to) {
  constexpr std::size_t largest = std::size_t{1} << 30;
  const auto stamp = stamp_of(from.real());
  if (!stamp) return fail(system_error("move", from.shown()));
  if (const auto target = link_target(from.real())) return link(to, *target);
  if (!stamp->is_folder()) {
    TENON_TRY(content, read_exact(from.real(), from.shown(), largest));
    return write(to, content, stamp->mode);
  }
  const auto entries = entries_of(from.real());
  if (!entries) return fail(system_error("move", from.shown()));
  TENON_CHECK(folder(to, stamp->mode));
  for (const auto& [name, listed] : *entries) {
    if (!is_staging_name(name)) TENON_CHECK(copy(from.child(name), to.child(name)));
  }
  return {};
}

Result<> Transaction::mode(const JailedPath& path, mode_t mode) {
  const auto stamp = stamp_of(path.real());
  if (stamp) TENON_CHECK(log({"mode", path.real(), std::to_string(stamp->mode)}));
  if (!stamp || !set_mode(path.real(), mode)) return fail(system_error("change the mode of", path.shown()));
  return {};
}

Result<> Transaction::attributes(const JailedPath& path, const std::string& word) {
  TENON_CHECK(mode(path, stamp_of(path.real()).value_or(Stamp()).mode | S_IRUSR | S_IWUSR));
  TENON_CHECK(log({"attributes", path.real(), attributes_of(path.real())}));
  if (!set_attributes(path.real(), word))
    return fail(system_error("restore the attributes of", path.shown()));
  return {};
}

Result<> Transaction::commit() {
  if (!journal_) return {};
  TENON_CHECK(log({"commit"}));
  journal_.close();
  return close_journal(journal_path_, steps_);
}

}  // namespace tenon::workspace
