#include "calendar.hpp"

#include "tenon/support/encoding.hpp"
#include "tenon/support/number.hpp"
#include "tenon/support/text.hpp"

namespace tenon::datetime {
namespace {

using namespace std::chrono_literals;

cctz::civil_second wall_of(Instant instant, const cctz::time_zone& rules) {
  return cctz::convert(std::chrono::floor<cctz::seconds>(instant), rules);
}

std::chrono::microseconds fraction_of(Instant instant) {
  return instant - std::chrono::floor<cctz::seconds>(instant);
}

Result<Instant> within_years(Instant instant) {
  if (const auto year = wall_of(instant, cctz::utc_time_zone()).year(); year >= 1 && year <= 9999)
    return instant;
  return fail(Code::validation, "the time is outside the years 1 to 9999",
              "A Unix time is in seconds, not milliseconds.");
}

struct Unit {
  std::string_view names;
  Span span;
};

constexpr std::array units{Unit{" y yr yrs year years ", {12}},
                           Unit{" mo month months ", {1}},
                           Unit{" w wk week weeks ", {0, 7}},
                           Unit{" d day days ", {0, 1}},
                           Unit{" h hr hrs hour hours ", {0, 0, 1h}},
                           Unit{" m min mins minute minutes ", {0, 0, 1min}},
                           Unit{" s sec secs second seconds ", {0, 0, 1s}},
                           Unit{" ms ", {0, 0, 1ms}}};

/// A number without a sign, with six decimals at most.
std::optional<std::int64_t> millionths_of(std::string_view text) {
  const auto point = std::min(text.find('.'), text.size());
  std::string digits(text.substr(std::min(point + 1, text.size()), 6));
  digits.resize(6, '0');
  digits.insert(0, text.substr(0, point));
  const auto number = parse_number<std::uint64_t>(digits);
  if (point == 0 || !number || *number >= 1ULL << 62) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

}  // namespace

Result<Span> read_span(std::string_view text) {
  const auto wrong = [&](const char* cause) {
    return fail(Code::validation, concat("'", utf8_prefix(text, 80), "' ", cause),
                "Write such as '1 month 2 days', '-90 minutes' or P1DT12H. Only hours and shorter units take "
                "decimals.");
  };
  const std::string lowered = lower_case(text);
  std::string_view rest = lowered;
  const auto take_run = [&](const char* letters) {
    const auto run = rest.substr(0, rest.find_first_not_of(letters));
    rest.remove_prefix(run.size());
    return run;
  };
  Span span;
  int parts = 0;
  bool iso_date = false;
  for (std::int64_t sign = 1; take_run(" ,"), !rest.empty(); ++parts) {
    if (const auto mark = take_run("+-"); !mark.empty()) sign = mark == "-" ? -1 : 1;
    const bool iso = parts == 0 && take_run(" p").ends_with('p');
    iso_date = take_run("t ").starts_with('t') ? false : iso_date || iso;
    const auto count = millionths_of(take_run("0123456789."));
    take_run(" ");
    auto name = take_run("abcdefghijklmnopqrstuvwxyz");
    if (iso_date && name.size() == 2 && name.ends_with('t')) {
      rest = {rest.data() - 1, rest.size() + 1};
      name.remove_suffix(1);
    }
    const auto word = concat(' ', iso_date && name == "m" ? "mo" : name, ' ');
    const auto* unit = std::ranges::find_if(units, [&](const Unit& it) { return contains(it.names, word); });
    if (!count || unit == units.end() || (unit->span.exact == 0s && *count % 1'000'000 != 0))
      return wrong("is no span of time");
    const std::int64_t whole = *count / 1'000'000;
    // Ten thousand years, so that no sum overflows.
    if (parts >= 16 || whole > (unit->span.exact == 0s ? 4'000'000 : 24h * 4'000'000 / unit->span.exact))
      return wrong("is too long");
    span.months += sign * whole * unit->span.months;
    span.days += sign * whole * unit->span.days;
    span.exact += sign * ((whole * unit->span.exact) + (*count % 1'000'000 * unit->span.exact / 1'000'000));
  }
  if (parts == 0) return wrong("is no span of time");
  return span;
}

std::string span_text(const Span& span) {
  const auto part = [](std::int64_t count, char unit) {
    return count == 0 ? "" : concat(std::abs(count), unit);
  };
  std::string seconds = part(span.exact / 1s % 60, 'S');
  if (const auto fraction = std::abs((span.exact % 1s).count()); fraction != 0) {
    const auto digits = concat(1'000'000 + fraction).substr(1);
    seconds =
        concat(std::abs(span.exact / 1s % 60), '.', digits.substr(0, digits.find_last_not_of('0') + 1), 'S');
  }
  const auto date = concat(part(span.months / 12, 'Y'), part(span.months % 12, 'M'), part(span.days, 'D'));
  const auto time = concat(part(span.exact / 1h, 'H'), part(span.exact / 1min % 60, 'M'), seconds);
  if (date.empty() && time.empty()) return "PT0S";
  return concat(span.months < 0 || span.days < 0 || span.exact < 0s ? "-P" : "P", date,
                time.empty() ? "" : "T", time);
}

Instant Calendar::instant_of(cctz::civil_second wall, std::vector<std::string>* notes) const {
  const auto found = zone_.rules.lookup(wall);
  if (notes != nullptr && found.kind != cctz::time_zone::civil_lookup::UNIQUE) {
    const auto shown =
        cctz::format("%Y-%m-%d %H:%M", cctz::convert(wall, cctz::utc_time_zone()), cctz::utc_time_zone());
    notes->push_back(
        found.kind == cctz::time_zone::civil_lookup::SKIPPED
            ? concat("The clocks in ", zone_.name, " skip ", shown, ", so it is moved on by the gap.")
            : concat(shown, " comes twice in ", zone_.name, ". This is the first; the second has the offset ",
                     cctz::format("%Ez", found.post, zone_.rules), '.'));
  }
  return found.pre;
}

Result<Instant> Calendar::read(std::string_view text, Instant now) {
  std::string given(trim(text));
  if (lower_case(given) == "now") return now;
  if (lower_case(given) == "today")
    return instant_of(cctz::civil_second(cctz::civil_day(wall_of(now, zone_.rules))), &notes_);
  const auto number = std::string_view(given).substr(given.starts_with('@') ? 1 : 0);
  // 2030 and 20300131 are more likely dates than moments in 1970.
  if (const auto since = millionths_of(number.substr(number.starts_with('-') ? 1 : 0));
      since && (given[0] == '@' || given.size() > 8))
    return within_years(Instant(std::chrono::microseconds(number.starts_with('-') ? -*since : *since)));
  if (given.size() > 10 && (given[10] == ' ' || given[10] == 't')) given[10] = 'T';
  if (given.ends_with(" UTC")) given.replace(given.size() - 4, 4, "Z");
  const auto utc = cctz::utc_time_zone();
  const bool dated = given.size() >= 10 && given[4] == '-' && !contains(given, {"\0", 1});
  for (const std::string format : {"%E4Y-%m-%dT%H:%M:%E*S", "%E4Y-%m-%dT%H:%M", "%E4Y-%m-%d"}) {
    Instant read;
    if (dated && cctz::parse(format, given, utc, &read))
      return within_years(instant_of(wall_of(read, utc), &notes_) + fraction_of(read));
    if (dated && contains(format, "T") && cctz::parse(format + " %Ez", given, utc, &read))
      return within_years(read);
  }
  return fail(
      Code::validation, concat("'", utf8_prefix(text, 80), "' is no time that exists"),
      "Write 2030-01-31, 2030-01-31T14:30, the same with Z or +01:00, now, today, or @SECONDS since 1970.");
}

Instant Calendar::moved(Instant start, std::int64_t months, std::int64_t days,
                        std::vector<std::string>* notes) const {
  // In a repeated hour, going by the wall clock would lose which of the two it is.
  if (months == 0 && days == 0) return start;
  const auto wall = wall_of(start, zone_.rules);
  const auto month = cctz::civil_month(wall) + months;
  const auto day = std::min(cctz::civil_day(month) + (wall.day() - 1), cctz::civil_day(month + 1) - 1) + days;
  return instant_of(cctz::civil_second(day) + (wall - cctz::civil_second(cctz::civil_day(wall))), notes) +
         fraction_of(start);
}

Result<Instant> Calendar::add(Instant start, const Span& span) {
  if (std::abs(span.months) > 120'000 || std::abs(span.days) > 4'000'000) return within_years(Instant::max());
  return within_years(moved(start, span.months, span.days, &notes_) + span.exact);
}

Span Calendar::between(Instant from, Instant to) const {
  const std::int64_t step = to < from ? -1 : 1;
  const auto passes = [&](Instant it) { return step < 0 ? it < to : it > to; };
  const auto end = wall_of(to, zone_.rules);
  Span span{cctz::civil_month(end) - cctz::civil_month(wall_of(from, zone_.rules))};
  if (span.months * step < 0) span.months = 0;
  while (passes(moved(from, span.months, 0))) span.months -= step;
  while (!passes(moved(from, span.months, span.days + step))) span.days += step;
  span.exact = to - moved(from, span.months, span.days);
  return span;
}

std::int64_t Calendar::days_between(Instant from, Instant to) const {
  return (wall_of(to, zone_.rules) - wall_of(from, zone_.rules)) / 86'400;
}

}  // namespace tenon::datetime
