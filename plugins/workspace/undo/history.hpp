// What a kept session leaves on the disk: a log of the paths that it changed, and their former files.
#pragma once

#include <map>
#include <string>

#include "rules/layout.hpp"
#include "undo/mark.hpp"

namespace tenon::workspace {

/// Where the former content of a file is to be had.
enum class Keeping : std::uint8_t {
  needless,
  stored,
  /// It was only moved, or got another mode or name. So it is in the project, under one of the log's paths.
  in_project,
  lost,
};
constexpr auto names_of(Keeping /*any*/) {
  return std::array{"needless", "stored", "in_project", "lost"};
}

struct Edit {
  Mark before;
  Mark left;
  Keeping keeping = Keeping::needless;
  std::string file;    ///< The name of the stored file.
  std::string theirs;  ///< That of someone else's version, which the session changed again.
  /// It is being changed, so `left` is not final.
  bool open = false;
  /// Someone else changed it in between.
  bool mixed = false;
  bool by_tool = false;

  bool is_change() const { return !before.is_like(left) || !theirs.empty(); }
};

/// By absolute path.
using Edits = std::map<std::string, Edit, std::less<>>;

inline Effect effect_of(bool was_file, bool is_file) {
  if (!was_file) return Effect::added;
  return is_file ? Effect::changed : Effect::deleted;
}

/// Only one is open for a folder at a time, among all processes.
class History {
 public:
  static constexpr std::string_view log_mark = "tenon undo log 2\n";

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

std::string record_of(const Layout& layout, const std::string& path, const Edit& edit);

}  // namespace tenon::workspace
