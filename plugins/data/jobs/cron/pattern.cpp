#include "cron/pattern.hpp"

#include <chrono>

#include "tenon/support/number.hpp"
#include "tenon/support/text.hpp"

namespace tenon::jobs {
namespace {

struct CronField {
  std::string_view what;
  std::size_t least;
  std::size_t most;
  /// Of its values from the least, apart by spaces.
  std::string_view names;
};

constexpr std::array<CronField, 6> cron_fields{
    {{"second", 0, 59},
     {"minute", 0, 59},
     {"hour", 0, 23},
     {"day of the month", 1, 31},
     {"month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"},
     {"day of the week", 0, 7, "sun mon tue wed thu fri sat"}}};

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> cron_words{{{"@yearly", "0 0 1 1 *"},
                                                                                   {"@annually", "0 0 1 1 *"},
                                                                                   {"@monthly", "0 0 1 * *"},
                                                                                   {"@weekly", "0 0 * * 0"},
                                                                                   {"@daily", "0 0 * * *"},
                                                                                   {"@midnight", "0 0 * * *"},
                                                                                   {"@hourly", "0 * * * *"}}};

std::optional<std::size_t> value_in(const CronField& field, std::string_view text) {
  const auto place = text.size() == 3 ? field.names.find(text) : std::string_view::npos;
  const auto value = place % 4 == 0 ? field.least + place / 4 : parse_number<std::size_t>(text);
  return value >= field.least && value <= field.most ? value : std::nullopt;
}

/// One of `*`, `5` and `1-5`, perhaps with a step: `/2`.
bool add_item(const CronField& field, std::string_view item, std::bitset<60>& values) {
  const auto slash = item.find('/');
  const auto range = item.substr(0, slash);
  const auto dash = range.find('-');
  const auto step = slash == std::string_view::npos ? 1 : parse_number<std::size_t>(item.substr(slash + 1));
  const auto first = range == "*" ? field.least : value_in(field, range.substr(0, dash));
  auto last = range == "*" || slash != std::string_view::npos ? field.most : first;
  if (dash != std::string_view::npos) last = value_in(field, range.substr(dash + 1));
  // Sunday is both 0 and 7, so `sat-sun` is a range.
  if (field.most == 7 && last == 0U && first > 0U) last = 7;
  if (!first || !last || !step || *step == 0 || *step > field.most || *first > *last) return false;
  for (std::size_t value = *first; value <= *last; value += *step) values.set(value);
  return true;
}

}  // namespace

Result<CronPattern> CronPattern::parse(std::string_view text) {
  std::string plain = lower_case(trim(text));
  std::ranges::replace(plain, '\t', ' ');
  for (const auto& [word, meaning] : cron_words) {
    if (plain == word) plain = meaning;
  }
  auto parts = split(plain, ' ');
  std::erase(parts, "");
  if (parts.size() == 5) parts.insert(parts.begin(), "0");
  const auto refuse = [&](std::string_view why) {
    return fail_at(
        "/cron", concat("'", text.substr(0, 100), "' is no cron expression: ", why),
        "Write MINUTE HOUR DAY MONTH WEEKDAY, such as `30 9 * * mon-fri`, or @hourly, @daily or @weekly.");
  };
  if (parts.size() != cron_fields.size())
    return refuse("it needs five fields, or six with the seconds first");
  CronPattern pattern;
  const std::array values{&pattern.seconds_, &pattern.minutes_, &pattern.hours_,
                          &pattern.days_,    &pattern.months_,  &pattern.weekdays_};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const CronField& field = cron_fields[i];
    for (const auto item : split(parts[i], ',')) {
      if (!add_item(field, item, *values[i]))
        return refuse(concat("the ", field.what, " goes from ", field.least, " to ", field.most,
                             ", and has '", item.substr(0, 20), "'"));
    }
    if (values[i]->none()) return refuse(concat("the ", field.what, " is empty"));
  }
  if (pattern.weekdays_[7]) pattern.weekdays_.set(0);
  pattern.every_hour_ = parts[2].starts_with('*');
  pattern.either_day_ = !parts[3].starts_with('*') && !parts[5].starts_with('*');
  if (!pattern.first_from(0)) return refuse("no year has such a day");
  return pattern;
}

bool CronPattern::matches_day(std::int64_t day) const {
  const std::chrono::sys_days point{std::chrono::days(day)};
  const std::chrono::year_month_day date(point);
  const bool of_month = days_[static_cast<unsigned>(date.day())];
  const bool of_week = weekdays_[std::chrono::weekday(point).c_encoding()];
  return months_[static_cast<unsigned>(date.month())] &&
         (either_day_ ? of_month || of_week : of_month && of_week);
}

std::optional<std::int64_t> CronPattern::first_from(std::int64_t start) const {
  constexpr std::int64_t minute = 60;
  constexpr std::int64_t hour = 60 * minute;
  constexpr std::int64_t day = 24 * hour;
  // A 29 February falls on each day of the week at least every 40 years.
  for (std::int64_t time = start; time < start + day * 366 * 41;) {
    std::int64_t unit = 0;
    if (!matches_day(time / day)) {
      unit = day;
    } else if (!hours_[time % day / hour]) {
      unit = hour;
    } else if (!minutes_[time % hour / minute]) {
      unit = minute;
    } else if (!seconds_[time % minute]) {
      unit = 1;
    } else {
      return time;
    }
    time += unit - time % unit;
  }
  return std::nullopt;
}

}  // namespace tenon::jobs
