// Changes to files that last only if all of them succeed.
//
// Each step is written to a journal before it is taken, and destroys nothing: what it replaces or removes
// stays under a staging name until the commit. So the journal can be rolled back from any point, by this
// process, by its watchdog or by the next that takes the lock.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "change/watchdog.hpp"
#include "disk/exact.hpp"
#include "view/view.hpp"

namespace tenon::workspace {

/// The right to change a project, among all threads and processes.
class ProjectLock {
 public:
  /// Waits for it, and then deals with what a killed holder left. `call` may be null.
  static Result<ProjectLock> take(const Layout& layout, const Call* call);
  /// For a reader: deals with what a killed holder left. It waits only while files are being changed.
  static Result<> recover(const Layout& layout, const Call& call);

  const std::string& journal() const { return journal_; }
  int descriptor() const { return file_.get(); }

 private:
  ProjectLock() = default;
  static Result<ProjectLock> over(const Layout& layout, Descriptor locked);

  Descriptor file_;
  std::string journal_;
};

/// Destroying it before commit() rolls it back.
class Transaction {
 public:
  using Step = std::array<std::string, 4>;

  /// One that changes `several` paths gets a watchdog, so that a kill does not leave half of it in place.
  Transaction(const ProjectLock& held, bool several);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() { roll_back(); }

  /// Without a mode, an existing file keeps its own.
  Result<> write(const JailedPath& path, std::string_view content, std::optional<mode_t> mode = {});
  /// write() in two parts: the slow one, which nobody sees, and the rename.
  /// Without `flushes`, the caller must flush_disks() between them.
  Result<std::string> prepare(const JailedPath& path, std::string_view content, std::optional<mode_t> mode,
                              bool flushes = true);
  /// For many files, this is far quicker than a flush of each.
  Result<> flush_disks();
  Result<> install(const std::string& staged, const JailedPath& path);
  /// Gives `path` the file `source`, which is outside the project: as another name for it, or else as a copy.
  Result<> place(const JailedPath& path, const std::string& source, mode_t mode,
                 std::optional<std::int64_t> modified);
  /// Like place(), but the file at `path` stays the same file.
  Result<> overwrite(const JailedPath& path, const std::string& source, mode_t mode,
                     std::optional<std::int64_t> modified);
  Result<> link(const JailedPath& path, const std::string& target);
  Result<> pipe(const JailedPath& path, mode_t mode);
  Result<> folder(const JailedPath& path, mode_t mode);
  Result<> remove(const JailedPath& path);
  Result<> move(const JailedPath& from, const JailedPath& to);
  Result<> mode(const JailedPath& path, mode_t mode);
  /// `word` is one from attributes_of(). The owner may then read and write it, until it gets its mode.
  Result<> attributes(const JailedPath& path, const std::string& word);
  Result<> commit();
  void roll_back();

 private:
  Result<> log(Step step);
  Result<> create_folders(std::string_view real, const JailedPath& cause);
  Result<std::string> stage(const JailedPath& path);
  Result<> copy(const JailedPath& from, const JailedPath& to);

  std::string journal_path_;
  Descriptor journal_;
  std::vector<Step> steps_;
  std::map<dev_t, Descriptor> unflushed_;
  std::optional<Watchdog> watchdog_;
};

}  // namespace tenon::workspace
