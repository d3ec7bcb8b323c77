#include "zones.hpp"

#include <cctz/time_zone.h>

namespace {

bool span_at(const char* name, std::int64_t time, ZoneSpan* span) noexcept {
  cctz::time_zone zone;
  if (!cctz::load_time_zone(name, &zone)) return false;
  const cctz::time_point<cctz::seconds> point{cctz::seconds(time)};
  *span = {zone.lookup(point).offset};
  if (cctz::time_zone::civil_transition change; zone.next_transition(point, &change))
    span->until = zone.lookup(change.to).trans.time_since_epoch().count();
  return true;
}

}  // namespace

extern "C" __attribute__((visibility("default"))) const ZoneTable tenon_zones{span_at};
