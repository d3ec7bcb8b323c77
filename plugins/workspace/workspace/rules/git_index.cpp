#include "rules/git_index.hpp"

#include <algorithm>
#include <climits>
#include <cstdint>

namespace tenon::workspace {
namespace {

std::uint32_t big_endian(std::string_view bytes) {
  std::uint32_t number = 0;
  for (const unsigned char byte : bytes) number = (number << 8U) | byte;
  return number;
}

/// In version 4: how much of the name before is left out of this one.
std::size_t take_dropped(std::string_view& rest) {
  std::size_t number = 0;
  while (!rest.empty() && number < PATH_MAX) {
    const auto byte = static_cast<unsigned char>(rest.front());
    rest.remove_prefix(1);
    number = (number << 7U) | (byte & 0x7FU);
    if (byte < 0x80) break;
    ++number;
  }
  return number;
}

}  // namespace

std::vector<IndexEntry> entries_in_index(std::string_view index, std::size_t id_bytes) {
  constexpr std::size_t header = 12;
  constexpr unsigned extended = 0x4000;
  std::vector<IndexEntry> entries;
  if (index.size() < header || !index.starts_with("DIRC")) return entries;
  const bool compressed = big_endian(index.substr(4, 4)) == 4;
  const std::uint32_t count = big_endian(index.substr(8, 4));
  const std::size_t flags_at = 40 + id_bytes;
  std::string name;
  for (auto rest = index.substr(header); entries.size() < count && rest.size() > flags_at + 4;) {
    const std::size_t fixed = flags_at + ((big_endian(rest.substr(flags_at, 2)) & extended) != 0 ? 4 : 2);
    const std::size_t start = index.size() - rest.size();
    rest.remove_prefix(fixed);
    name.resize(compressed ? name.size() - std::min(name.size(), take_dropped(rest)) : 0);
    const auto end = rest.find('\0');
    if (end == std::string_view::npos || name.size() + end >= PATH_MAX) break;
    name += rest.substr(0, end);
    entries.push_back({name, start + flags_at});
    const std::size_t padding = compressed ? 1 : 8 - ((fixed + end) % 8);
    rest.remove_prefix(std::min(rest.size(), end + padding));
  }
  return entries;
}

}  // namespace tenon::workspace
