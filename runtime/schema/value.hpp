// JSON values as JSON Schema sees them: 1 and 1.0 are the same number, and numbers compare exactly.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "tenon/json.hpp"

namespace tenon::schema {

/// A set of types, with one bit for each of `type_names`.
using Types = unsigned;
inline constexpr std::array<std::string_view, 7> type_names{"string", "integer", "number", "boolean",
                                                            "array",  "object",  "null"};
enum TypeBit : Types {
  string_type = 1,
  integer_type = 2,
  number_type = 4,
  boolean_type = 8,
  array_type = 16,
  object_type = 32,
  null_type = 64,
  any_type = 127,
};

/// 0 where `name` names no type.
Types type_named(const Json& name);
/// Infinity and NaN count as null, which is how they are written.
Types types_of(const Json& value);

/// Holds every 64-bit integer and every double without rounding.
using Exact = long double;
Exact exact(const Json& number);

/// Takes a fraction as the shortest decimal that gives it, so 0.3 is a multiple of 0.1.
bool is_multiple(const Json& number, const Json& positive_divisor);

/// A total order in which equal means equal to JSON Schema. Adds the steps taken to `work`.
int compare(const Json& left, const Json& right, std::size_t& work);
/// The positions of two equal items, found in O(n log n) comparisons.
std::optional<std::pair<std::size_t, std::size_t>> find_repeat(const Json::array_t& items, std::size_t& work);

/// Reading this much text counts as one step of work.
inline constexpr std::size_t bytes_per_step = 16;
/// The steps needed to read all of `value` once.
std::size_t weigh(const Json& value);

/// No message repeats more bytes of a value than this.
inline constexpr std::size_t longest_echo = 60;
std::string quote(std::string_view text);
/// JSON text, cut short where it is long.
std::string excerpt(const Json& value);
/// Such as "the number 7" or "an array".
std::string describe(const Json& value);

}  // namespace tenon::schema
