// Files of records that only grow. Each field ends with a NUL byte, since a path may hold any other.
// A file starts with a mark that names its format, since other fields would be misread without a sign.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <string>
#include <vector>

#include "tenon/error.hpp"
#include "tenon/support/text.hpp"

namespace tenon::workspace {

template <std::size_t Size>
std::string record_text(const std::array<std::string, Size>& record) {
  return join(record, std::string_view("\0", 1)) + '\0';
}

/// What follows the mark. A file that ends before its mark does holds nothing.
inline Result<std::string_view> after_mark(std::string_view text, std::string_view mark,
                                           std::string_view path) {
  if (text.starts_with(mark)) return text.substr(mark.size());
  if (mark.starts_with(text)) return text.substr(text.size());
  return fail(Code::unavailable, concat(path, " has a format that this version of Tenon cannot read"),
              "Use the version that wrote it, or delete it to keep the project's files as they are.");
}

/// A last record that was cut short is left out.
template <std::size_t Size, class Field = std::string>
std::vector<std::array<Field, Size>> parse_records(std::string_view text) {
  std::vector<std::array<Field, Size>> records(std::ranges::count(text, '\0') / Size);
  for (auto& record : records) {
    for (Field& field : record) {
      field = text.substr(0, text.find('\0'));
      text.remove_prefix(field.size() + 1);
    }
  }
  return records;
}

/// The number that starts `text`, or 0.
inline std::uint64_t number_in(std::string_view text) {
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace tenon::workspace
