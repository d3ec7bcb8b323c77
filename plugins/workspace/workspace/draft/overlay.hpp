// The disk, with changes that are only in memory laid over it. An empty one is the disk itself.
#pragma once

#include <map>
#include <memory>

#include "disk/exact.hpp"

namespace tenon::workspace {

/// What is at a path at one time.
struct Version {
  std::optional<FileType> type;
  mode_t mode = 0;
  /// A file's bytes or a link's target. Copies of an overlay share it.
  std::shared_ptr<const std::string> content;

  std::string_view bytes() const { return content ? *content : std::string_view(); }
  /// A diff knows nothing of folders and devices.
  bool is_blob() const { return type == FileType::file || type == FileType::link; }
  bool is_executable() const { return type == FileType::file && (mode & 0100U) != 0; }
};

/// Its paths are real ones. Its changes expect to have been rehearsed.
class Overlay {
 public:
  struct Slot {
    Version before;  ///< When the path was first changed.
    Version now;
    std::string origin;  ///< The path whose `before` has become this `now`, unless it is new.
    std::optional<FileType> on_disk;

    bool differs() const;
  };
  using Slots = std::map<std::string, Slot, std::less<>>;

  /// How much it may take from the disk, where each entry counts as at least a page.
  explicit Overlay(std::size_t room = std::size_t{512} << 20) : whole_room_(room), room_(room) {}

  /// One that shows the same, and counts as unchanged.
  Overlay continued(std::size_t room) const;

  const Slots& slots() const { return slots_; }

  /// Null where the disk has the say.
  const Version* find(std::string_view real) const;
  /// As stamp_of(), link_target(), entries_of() and read_exact().
  std::optional<Stamp> stamp(std::string_view real) const;
  std::optional<std::string> target(std::string_view real) const;
  std::optional<Entries> entries(std::string_view real) const;
  Result<std::string> content(std::string_view real, std::string_view shown) const;

  Result<> put(const std::string& real, FileType type, std::string_view bytes);
  Result<> remove(const std::string& real);
  Result<> move(const std::string& from, const std::string& to);
  Result<> change_mode(const std::string& real, mode_t mode);

 private:
  Result<Slot*> touch(const std::string& real);
  Result<> make_parents(const std::string& real);
  /// With all that it holds, outermost first.
  Result<std::vector<std::string>> touch_tree(const std::string& real);

  Slots slots_;
  Version nothing_;
  std::size_t whole_room_;
  std::size_t room_;
};

}  // namespace tenon::workspace
