// The files that a patch touches, in memory, until all of it is known to apply.
#pragma once

#include <map>

#include "patch/patch.hpp"
#include "tenon/contracts/workspace.hpp"

namespace tenon::files {

struct PatchedFile {
  std::string path;
  std::string action;
  std::optional<std::string> from;
  static constexpr auto fields =
      tenon::fields(field("path", &PatchedFile::path),
                    field("action", &PatchedFile::action, "added, changed, deleted, renamed or copied"),
                    field("from", &PatchedFile::from));
};

class Draft {
 public:
  explicit Draft(const Link& link) : link_(link) {}

  Result<std::vector<PatchedFile>> apply(const std::vector<FilePatch>& patches);
  /// What turns the disk into the draft. The contents of the writes are added to `bytes`.
  std::vector<workspace::Operation> operations(std::string& bytes) const;

 private:
  struct File {
    std::optional<workspace::FileType> type;
    std::string content;  ///< Or a link's target.
    std::string origin;   ///< Where it is on the disk, unless it is new.
    std::optional<std::uint32_t> mode;
    std::optional<bool> executable;
  };
  struct Slot {
    File on_disk;
    std::optional<std::string> version;
    File now;
    std::optional<File> before_commit;
    std::optional<File> deleted;
    bool is_changeable = false;  ///< The workspace has said so.
  };
  using Slots = std::map<std::string, Slot>;

  Result<> open_ordinary_files(const std::vector<FilePatch>& patches);
  Result<Slots::iterator> open(const std::string& path, bool follow);
  Result<Slots::iterator> open_source(const FilePatch& patch);
  Result<PatchedFile> apply_one(const FilePatch& patch);
  static void set(Slot& slot, File file);
  Result<> finish_commit();
  bool is_simple_move(const Slots::value_type& entry) const;

  Link link_;
  Slots slots_;
  /// Files whose place is still taken. In a git diff, a later part may clear it.
  std::vector<std::pair<Slots::iterator, File>> waiting_;
};

}  // namespace tenon::files
