// What the program `query` and its caller agree on.
#pragma once

#include <cstddef>

namespace tenon::json_query {

inline constexpr int query_failed = 5;
inline constexpr int input_failed = 2;
/// The program ends once it has printed more.
inline constexpr std::size_t most_output_bytes = std::size_t{16} << 20;

}  // namespace tenon::json_query
