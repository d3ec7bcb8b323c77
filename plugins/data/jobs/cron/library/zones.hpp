// The system's time zones, through cctz.
#pragma once

#include <cstdint>

/// A stretch of time in which a zone's clocks are not changed. Times are seconds since 1970.
struct ZoneSpan {
  /// Seconds east of UTC.
  std::int64_t offset = 0;
  /// The first second of the next stretch.
  std::int64_t until = INT64_MAX;
};

struct ZoneTable {
  /// False if there is no such zone.
  bool (*span_at)(const char* zone, std::int64_t time, ZoneSpan* span);
};
