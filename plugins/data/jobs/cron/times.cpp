#include "cron/times.hpp"

#include <cctz/time_zone.h>

#include "common/time_zones.hpp"
#include "cron/pattern.hpp"

namespace tenon::jobs {
namespace {

/// A stretch of time in which a zone's clocks are not changed. Times are seconds since 1970.
struct ZoneSpan {
  /// Seconds east of UTC.
  std::int64_t offset = 0;
  /// The first second of the next stretch.
  std::int64_t until = INT64_MAX;
};

Result<cctz::time_zone> zone_named(const std::string& name) {
  // cctz would also take a file's path, or `localtime`, which differs from node to node.
  constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/_+-";
  const bool named = !name.empty() && name[0] >= 'A' && name[0] <= 'Z' &&
                     name.find_first_not_of(letters) == std::string::npos;
  if (name == "UTC") return cctz::utc_time_zone();
  if (cctz::time_zone zone; named && cctz::load_time_zone(concat(zones_folder(), '/', name), &zone))
    return zone;
  return fail_at("/timeZone", concat("no time zone is named '", name.substr(0, 100), "'"),
                 "Write a name such as Europe/Berlin. They come from the package tzdata.");
}

ZoneSpan span_at(const cctz::time_zone& zone, std::int64_t time) {
  const cctz::time_point<cctz::seconds> point{cctz::seconds(time)};
  ZoneSpan span{zone.lookup(point).offset};
  if (cctz::time_zone::civil_transition change; zone.next_transition(point, &change))
    span.until = zone.lookup(change.to).trans.time_since_epoch().count();
  return span;
}

}  // namespace

Result<std::int64_t> next_time(std::string_view cron, const std::string& zone, std::int64_t after) {
  TENON_TRY(pattern, CronPattern::parse(cron));
  TENON_TRY(clocks, zone_named(zone));
  const std::int64_t earliest = after / 1000 + 1;
  // The first time on the wall that has not been shown yet. Looking back finds an hour that is repeating now.
  std::optional<std::int64_t> unseen;
  for (std::int64_t time = earliest - 86400;;) {
    const ZoneSpan span = span_at(clocks, time);
    std::int64_t start = std::max(time, earliest) + span.offset;
    if (unseen && pattern.names_hours()) {
      if (time >= earliest && pattern.first_from(*unseen).value() < time + span.offset) return time * 1000;
      start = std::max(start, *unseen);
    }
    if (const auto due = pattern.first_from(start).value() - span.offset; due < span.until) return due * 1000;
    time = span.until;
    unseen = time + span.offset;
  }
}

}  // namespace tenon::jobs
