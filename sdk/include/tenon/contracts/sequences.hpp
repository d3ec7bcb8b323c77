// The `sequences` module: numbers without gaps, such as INV-0001.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tenon/call.hpp"

namespace tenon::sequences {

inline constexpr std::string_view prefix_pattern = "^[^\\x00-\\x20\\x7F]{1,64}$";

struct Draw {
  std::string prefix;
  std::uint32_t digits = 4;
  std::optional<Handle> transaction;
  static constexpr auto fields = tenon::fields(
      field("prefix", &Draw::prefix, "Names the sequence").pattern(prefix_pattern),
      field("digits", &Draw::digits, "The number is padded with zeros to this many").range(1, 18).defaulted(),
      field("transaction", &Draw::transaction, "From db.begin. If it rolls back, the number is drawn again"));
};

struct Drawn {
  std::string value;
  std::int64_t number = 0;
  static constexpr auto fields =
      tenon::fields(field("value", &Drawn::value, "Such as INV-0001"), field("number", &Drawn::number));
};

/// A confined module draws only from the sequences that it started.
inline constexpr Service<Draw, Drawn> next{"sequences.next", "Draws a sequence's next number, from 1"};

}  // namespace tenon::sequences
