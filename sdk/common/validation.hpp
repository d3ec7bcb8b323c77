// Tells the two faults of `host.validate` apart.
#pragma once

#include "tenon/error.hpp"

namespace tenon::host {

inline constexpr std::string_view invalid_value = "invalid value";

/// False where the schema itself is at fault, or the call failed.
inline bool blames_value(const Error& error) {
  return error.message.starts_with(invalid_value);
}

}  // namespace tenon::host
