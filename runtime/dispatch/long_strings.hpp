// A large result is mostly a few long strings, such as a file's content, which nlohmann reads byte by byte.
#pragma once

#include "tenon/json.hpp"

namespace tenon::runtime {

/// The same outcome as parse_json(). It lifts plain long strings out first, and parses what is left.
Result<Json> parse_with_long_strings(std::string_view text, std::string_view origin);

}  // namespace tenon::runtime
