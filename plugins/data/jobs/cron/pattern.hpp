// A cron expression, on a calendar that knows no time zone. Times are seconds since 1970.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>

#include "tenon/error.hpp"

namespace tenon::jobs {

class CronPattern {
 public:
  /// Five fields as in crontab(5), six with the seconds first, or a word such as @daily.
  static Result<CronPattern> parse(std::string_view text);

  /// The first time that matches, from `start` on. Nothing if none ever does, as on 30 February.
  std::optional<std::int64_t> first_from(std::int64_t start) const;
  /// It means times of day, rather than a rhythm.
  bool names_hours() const { return !every_hour_; }

 private:
  using Values = std::bitset<60>;
  bool matches_day(std::int64_t day) const;

  Values seconds_, minutes_, hours_, days_, months_, weekdays_;
  bool every_hour_ = false;
  /// Both the day of the month and of the week are restricted, and one of them is enough.
  bool either_day_ = false;
};

}  // namespace tenon::jobs
