// When a cron expression comes due in a time zone.
#pragma once

#include "tenon/instance.hpp"

namespace tenon::jobs {

/// The first time after `after`, both in milliseconds since 1970.
///
/// Where clocks change, an expression that names hours comes due once: at the change for a time that is
/// skipped, and the first time round for one that repeats. One with * for the hour keeps to the clock.
Result<std::int64_t> next_time(std::string_view cron, const std::string& zone, std::int64_t after);

}  // namespace tenon::jobs
