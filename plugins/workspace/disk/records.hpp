// Files of records that only grow. Each field ends with a NUL byte, since a path may hold any other.
#pragma once

#include <array>
#include <charconv>
#include <string>
#include <vector>

#include "tenon/support/text.hpp"

namespace tenon::workspace {

template <std::size_t Size>
std::string record_text(const std::array<std::string, Size>& record) {
  return join(record, std::string_view("\0", 1)) + '\0';
}

/// A last record that was cut short is left out.
template <std::size_t Size>
std::vector<std::array<std::string, Size>> parse_records(std::string_view text) {
  const auto fields = split(text, '\0');
  std::vector<std::array<std::string, Size>> records((fields.size() - 1) / Size);
  for (std::size_t i = 0; i < records.size() * Size; ++i) records[i / Size][i % Size] = fields[i];
  return records;
}

/// The number that starts `text`, or 0.
inline std::uint64_t number_in(std::string_view text) {
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace tenon::workspace
