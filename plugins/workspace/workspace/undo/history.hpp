// What a kept session leaves on the disk: a log of the paths that it changed, and their former files.
#pragma once

#include <string>

#include "rules/layout.hpp"
#include "undo/log.hpp"

namespace tenon::workspace {

/// Only one is open for a folder at a time, among all processes.
class History {
 public:
  static std::string folder_of(const Layout& layout, std::string_view id);
  /// That of the session's undo, which a redo takes back.
  static std::string folder_of_undo(const Layout& layout, std::string_view id) {
    return folder_of(layout, id) + "/undone";
  }

  /// It is `not_found` without a log, unless that is to be made, and a `conflict` while it is open.
  static Result<History> open(const Layout& layout, std::string folder, bool make);

  const std::string& folder() const { return folder_; }
  std::string path_of(const std::string& file) const { return concat(folder_, "/files/", file); }
  int descriptor() const { return log_.get(); }

  /// The last record of each path. Those that a kill left open are closed.
  Result<Edits> read() const;
  /// All of them or none. The cause of a failure is in errno.
  bool append(std::string_view records) const;
  std::string record(const std::string& path, const Edit& edit) const;
  /// Deletes the edit's stored files, and gives the record that says it is gone.
  std::string drop(const std::string& path, const Edit& edit) const;

  /// The log's time tells how long the session lived, so that what changed later is known to be another's.
  void show_life() const { ::futimens(log_.get(), nullptr); }
  /// Notes that changes are missing from the log. It needs no room on the disk.
  static void mark_incomplete(int log) { ::fchmod(log, 0700); }
  bool is_incomplete() const;

 private:
  History(const Layout& layout, std::string folder) : layout_(&layout), folder_(std::move(folder)) {}

  const Layout* layout_;
  std::string folder_;
  Descriptor log_;
};

}  // namespace tenon::workspace
