// The names in git's index, as gitformat-index(5) lays it out. This does no I/O.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::workspace {

struct IndexEntry {
  /// From the top of the work tree.
  std::string name;
  /// Where in the index its flags begin.
  std::size_t flags_at = 0;
};

/// A damaged index gives those before the damage.
std::vector<IndexEntry> entries_in_index(std::string_view index, std::size_t id_bytes);

}  // namespace tenon::workspace
