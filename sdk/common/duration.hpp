// Lengths of time, as people type them.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>

#include "tenon/support/number.hpp"

namespace tenon {

/// A whole number and one of the letters in `units`, as in 30s, 15m, 12h, 90d or 2w.
inline std::optional<std::chrono::seconds> parse_duration(std::string_view text,
                                                          std::string_view units = "smhdw") {
  constexpr std::array<std::int64_t, 5> seconds{1, 60, 3600, 86400, 604800};
  if (text.empty() || units.find(text.back()) == std::string_view::npos) return std::nullopt;
  const auto count = parse_number<std::uint32_t>(text.substr(0, text.size() - 1));
  const auto unit = std::string_view("smhdw").find(text.back());
  if (!count || unit >= seconds.size()) return std::nullopt;
  return std::chrono::seconds(*count * seconds[unit]);
}

}  // namespace tenon
