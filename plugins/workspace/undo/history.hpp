// What a kept session leaves on the disk: a log of the paths that it changed, and a file of copies.
#pragma once

#include <map>
#include <string>

#include "disk/exact.hpp"
#include "rules/layout.hpp"

namespace tenon::workspace {

/// Where the former state of a path is to be had.
enum class Source : std::uint8_t { absent, folder, link, blob, copy, lost };
constexpr auto names_of(Source /*any*/) {
  return std::array{"absent", "folder", "link", "blob", "copy", "lost"};
}

struct Original {
  Source source = Source::absent;
  std::string place;  ///< A link's target, a blob's name, or "OFFSET SIZE" in the file of copies.
  mode_t mode = 0;
};

/// The offset and the size of a copy.
std::pair<off_t, off_t> span_of(const Original& copy);

struct Edit {
  Original original;
  std::string left;    ///< The fingerprint of what the session left.
  bool mixed = false;  ///< Someone else edited it between two of the session's edits.
};

/// By path from the root.
using Edits = std::map<std::string, Edit>;

class History {
 public:
  History(const Layout& layout, std::string_view id);

  const std::string& folder() const { return folder_; }
  std::string log() const { return folder_ + "/log"; }
  std::string copies() const { return folder_ + "/copies"; }

  /// The last record of each path. It is `not_found` if nothing was kept under the id.
  Result<Edits> read() const;
  /// Drops a last record that a kill cut short, and adds these. An empty log gets its format mark first.
  Result<> append(std::string_view records) const;
  static std::string record(const std::string& path, const Edit& edit);

 private:
  std::string id_;
  std::string folder_;
};

inline Effect effect_of(bool was_file, bool is_file) {
  if (!was_file) return Effect::added;
  return is_file ? Effect::changed : Effect::deleted;
}

/// Stands for the type, mode and content of what is at `path`, and is empty for nothing. It does not rest on
/// times, unless the file is large, so that undoing a later session makes an earlier one undoable.
std::string fingerprint(const std::string& path);

}  // namespace tenon::workspace
