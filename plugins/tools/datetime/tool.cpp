// The tool and verb `datetime`.
#include "tool.hpp"

#include "calendar.hpp"

namespace tenon::datetime {
namespace {

struct Question {
  std::string time = "now";
  std::string zone = "local";
  std::optional<std::string> add;
  std::optional<std::string> to_zone;
  std::optional<std::string> until;
  static constexpr auto fields = tenon::fields(
      field("time", &Question::time, "ISO 8601, now, today, or @SECONDS since 1970").positional().defaulted(),
      field("zone", &Question::zone,
            "For times without an offset, and for the arithmetic: Europe/Berlin, UTC, +05:30")
          .defaulted(),
      field("add", &Question::add,
            "Such as '1 month 2 days', '-90 minutes' or P1DT12H. A day keeps the wall clock, and 24 hours "
            "may not"),
      field("toZone", &Question::to_zone, "Shows the result in this zone"),
      field("until", &Question::until, "Another time, for the difference to it"));
};

struct Difference {
  std::string span;
  std::int64_t days = 0;
  double seconds = 0;
  static constexpr auto fields = tenon::fields(field("span", &Difference::span, "In ISO 8601"),
                                               field("days", &Difference::days, "Whole days, in all"),
                                               field("seconds", &Difference::seconds, "In all"));
};

struct Answer {
  std::string time;
  std::string zone;
  std::string abbreviation;
  bool daylight_saving = false;
  std::string weekday;
  std::string week;
  std::string utc;
  std::int64_t unix_time = 0;
  std::optional<Difference> difference;
  std::optional<std::string> note;
  static constexpr auto fields = tenon::fields(
      field("time", &Answer::time), field("zone", &Answer::zone),
      field("abbreviation", &Answer::abbreviation), field("daylightSaving", &Answer::daylight_saving),
      field("weekday", &Answer::weekday), field("week", &Answer::week, "In ISO 8601"),
      field("utc", &Answer::utc), field("unix", &Answer::unix_time, "Seconds since 1970"),
      field("difference", &Answer::difference), field("note", &Answer::note));
};

/// Several fields hold a time or a zone, so only the caller knows which one is wrong.
template <class T>
Result<T> from_field(const char* field, Result<T> read) {
  if (read || read.error().code != Code::validation) return read;
  return fail_at(field, read.error().message, read.error().hint);
}

Result<Answer> tell_time(const Question& question, Call& /*call*/) {
  const Instant now = std::chrono::floor<cctz::seconds>(std::chrono::system_clock::now());
  TENON_TRY(zone, from_field("/zone", zone_named(question.zone)));
  TENON_TRY(shown, question.to_zone ? from_field("/toZone", zone_named(*question.to_zone)) : zone);
  Calendar calendar(zone);
  TENON_TRY(start, from_field("/time", calendar.read(question.time, now)));
  TENON_TRY(span, question.add ? from_field("/add", read_span(*question.add)) : Span());
  TENON_TRY(time, from_field("/add", calendar.add(start, span)));
  const auto seconds = std::chrono::floor<cctz::seconds>(time);
  const auto facts = shown.rules.lookup(seconds);
  Answer answer{cctz::format("%E4Y-%m-%dT%H:%M:%E*S%Ez", time, shown.rules),
                shown.name,
                facts.abbr,
                facts.is_dst,
                cctz::format("%A", time, shown.rules),
                cctz::format("%G-W%V", time, shown.rules),
                cctz::format("%E4Y-%m-%dT%H:%M:%E*SZ", time, cctz::utc_time_zone()),
                seconds.time_since_epoch().count()};
  if (question.until) {
    TENON_TRY(end, from_field("/until", calendar.read(*question.until, now)));
    answer.difference = {span_text(calendar.between(time, end)), calendar.days_between(time, end),
                         std::chrono::duration<double>(end - time).count()};
  }
  if (!calendar.notes().empty()) answer.note = join(calendar.notes(), " ");
  return answer;
}

std::string answer_text(const Answer& it) {
  return concat(it.time, " (", it.weekday, ", ", it.zone, ")\n",
                it.difference ? concat("Until then: ", it.difference->span, ", with ", it.difference->days,
                                       " whole days\n")
                              : "",
                it.note ? *it.note + '\n' : "");
}

}  // namespace

void add_tool(Module& module) {
  module
      .action("datetime",
              "Tell the time, convert it between zones, add to it, or measure the span to another", tell_time)
      .audience(Audience::all)
      .read_only()
      .render(answer_text);
}

}  // namespace tenon::datetime
