#include "cron/times.hpp"

#include "cron/library/zones.hpp"
#include "cron/pattern.hpp"
#include "tenon/internal/side_library.hpp"

namespace tenon::jobs {
namespace {

Result<ZoneSpan> zone_span(const Instance& instance, const std::string& zone, std::int64_t time) {
  if (zone == "UTC") return ZoneSpan{};
  TENON_TRY(zones, load_side_library<ZoneTable>(instance, "libjobs_zones.so", "tenon_zones",
                                                "Install cctz, which is libcctz2 on Debian."));
  // cctz would also take a file's path, or `localtime`, which differs from node to node.
  constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/_+-";
  const bool named = !zone.empty() && zone[0] >= 'A' && zone[0] <= 'Z' &&
                     zone.find_first_not_of(letters) == std::string::npos;
  if (ZoneSpan span; named && zones->span_at(zone.c_str(), time, &span)) return span;
  return fail(Code::validation, concat("no time zone is named '", zone.substr(0, 100), "'"),
              "Write a name such as Europe/Berlin. They come from the package tzdata.");
}

}  // namespace

Result<std::int64_t> next_time(const Instance& instance, std::string_view cron, const std::string& zone,
                               std::int64_t after) {
  TENON_TRY(pattern, CronPattern::parse(cron));
  const std::int64_t earliest = after / 1000 + 1;
  // The first time on the wall that has not been shown yet. Looking back finds an hour that is repeating now.
  std::optional<std::int64_t> unseen;
  for (std::int64_t time = earliest - 86400;;) {
    TENON_TRY(span, zone_span(instance, zone, time));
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
