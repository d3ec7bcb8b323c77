// Numbers in text.
#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <string_view>

namespace tenon {

/// The number that all of `text` spells, if it fits the type. No space, `+` or `0x` is part of one.
template <std::integral Number>
std::optional<Number> parse_number(std::string_view text, int base = 10) {
  Number number{};
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number, base);
  return fault == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

/// Also reads `inf` and `nan`.
template <std::floating_point Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  return fault == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace tenon
