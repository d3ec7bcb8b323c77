// FNV-1a, for names that must be the same in every build. It does not withstand an attacker.
#pragma once

#include <cstdint>
#include <string_view>

namespace tenon {

constexpr std::uint64_t fnv1a(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return hash;
}

}  // namespace tenon
