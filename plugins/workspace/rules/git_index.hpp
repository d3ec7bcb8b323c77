// The names in git's index, as gitformat-index(5) lays it out. This does no I/O.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::workspace {

/// From the top of the work tree, and sorted. A damaged index gives those before the damage.
std::vector<std::string> names_in_index(std::string_view index, std::size_t id_bytes);

}  // namespace tenon::workspace
