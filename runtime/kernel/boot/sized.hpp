// Structs of the ABI start with their size, and only grow.
#pragma once

#include <algorithm>
#include <cstring>

namespace tenon::runtime {

/// Copies a struct of any level: what the other side's lacks stays null.
template <class Struct>
void copy_sized(Struct& to, const Struct& from) {
  std::memcpy(&to, &from, std::min<std::size_t>(from.size, sizeof to));
}

}  // namespace tenon::runtime
