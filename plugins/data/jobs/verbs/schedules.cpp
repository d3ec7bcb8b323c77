// The verbs on schedules.

#include <ctime>

#include "contributions.hpp"
#include "cron/times.hpp"
#include "tables.hpp"
#include "tenon/support/clock.hpp"

namespace tenon::jobs {
namespace {

struct ScheduleName {
  std::string name;
  std::string key = "default";
  static constexpr auto fields = tenon::fields(
      field("name", &ScheduleName::name, "The job's name").positional(),
      field("key", &ScheduleName::key, "Tells a job's schedules apart").not_empty().defaulted());
};

struct ScheduleInput : ScheduleName {
  std::string cron;
  std::string payload = "{}";
  std::string time_zone = "UTC";
  static constexpr auto fields = std::tuple_cat(
      ScheduleName::fields,
      tenon::fields(field("cron", &ScheduleInput::cron, "Such as '30 9 * * mon-fri'").positional(),
                    field("payload", &ScheduleInput::payload, "As JSON").positional().defaulted(),
                    field("timeZone", &ScheduleInput::time_zone, "Such as Europe/Berlin").defaulted()));
};

struct Scheduled {
  std::string name;
  std::string key;
  std::string cron;
  std::string time_zone;
  std::string next;
  static constexpr auto fields =
      tenon::fields(field("name", &Scheduled::name),
                    field("key", &Scheduled::key, "Empty for one that its module declares"),
                    field("cron", &Scheduled::cron), field("timeZone", &Scheduled::time_zone),
                    field("next", &Scheduled::next, "In UTC"));
};

Result<std::vector<Scheduled>> select_schedules(const Call& call, std::string_view condition,
                                                std::vector<Json> params = {}) {
  TENON_TRY(found,
            db::query(call, concat("SELECT name, key, cron, zone, due FROM jobs_schedules ", condition),
                      std::move(params)));
  std::vector<Scheduled> listed;
  listed.reserve(found.rows.size());
  for (const db::Row& row : found.rows)
    listed.push_back({row.at(0), row.at(1), row.at(2), row.at(3), utc_text(row.at(4))});
  return listed;
}

Result<Scheduled> find_schedule(const ScheduleName& named, const Call& call) {
  TENON_TRY(found, select_schedules(call, "WHERE name = $1 AND key = $2", {named.name, named.key}));
  if (!found.empty()) return std::move(found.front());
  return fail(Code::not_found,
              concat("the job '", named.name, "' has no schedule with the key '", named.key, "'"),
              "`tenon schedule list` shows them. One without a key is part of its module.");
}

Result<Scheduled> set_typed(const ScheduleInput& input, Call& call) {
  TENON_TRY(payload, payload_in(input.payload));
  TENON_CHECK(set_schedule({input.name, input.key, input.cron, input.time_zone, std::move(payload)}, call));
  return find_schedule(input, call);
}

Result<> remove_typed(const ScheduleName& named, Call& call) {
  TENON_CHECK(find_schedule(named, call));
  return set_schedule({named.name, named.key}, call);
}

struct PreviewInput {
  std::string cron;
  std::string time_zone = "UTC";
  std::optional<std::string> after;
  std::uint32_t count = 5;
  static constexpr auto fields = tenon::fields(
      field("cron", &PreviewInput::cron, "Such as '30 9 * * mon-fri'").positional(),
      field("timeZone", &PreviewInput::time_zone, "Such as Europe/Berlin").defaulted(),
      field("after", &PreviewInput::after, "Such as 2030-01-31T12:00:00Z. By default now"),
      field("count", &PreviewInput::count, "How many times to show").range(1, 1000).defaulted());
};

Result<std::vector<std::string>> preview_times(const PreviewInput& input, Call& /*call*/) {
  std::int64_t time = now_ms();
  if (input.after) {
    std::tm parts{};
    ::strptime(input.after->c_str(), "%Y-%m-%dT%H:%M:%SZ", &parts);
    time = std::int64_t{::timegm(&parts)} * 1000;
    if (parts.tm_year < 71 || utc_text(time) != *input.after)
      return fail_at("/after", concat("'", *input.after, "' is no time in UTC after 1970"),
                     "Write it as 2030-01-31T12:00:00Z.");
  }
  std::vector<std::string> times;
  while (times.size() < input.count) {
    TENON_TRY(next, next_time(input.cron, input.time_zone, time));
    times.push_back(utc_text(time = next));
  }
  return times;
}

}  // namespace

void add_schedule_verbs(Module& module) {
  module.verb("schedule set", "Enqueue a job at the times of a cron expression", set_typed).idempotent();
  module.verb("schedule remove", "Remove a job's schedule", remove_typed);
  module
      .verb("schedule list", "List the schedules, and when each is next due",
            [](const Nothing&, Call& call) { return select_schedules(call, "ORDER BY name, key"); })
      .read_only();
  module.verb("schedule preview", "Show the next times of a cron expression, in UTC", preview_times)
      .read_only();
}

}  // namespace tenon::jobs
