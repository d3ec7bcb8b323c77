// Time zones by name, from the system's database.
#pragma once

#include <cctz/time_zone.h>

#include "tenon/error.hpp"

namespace tenon::datetime {

struct Zone {
  std::string name;
  cctz::time_zone rules;
};

/// Europe/Berlin in any case, UTC, an offset such as +05:30 or UTC-8, or "local".
Result<Zone> zone_named(std::string_view name);

}  // namespace tenon::datetime
