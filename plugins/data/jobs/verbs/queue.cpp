// The verbs on jobs in the queue.

#include "catalog.hpp"
#include "common/replacing.hpp"
#include "contributions.hpp"
#include "tables.hpp"
#include "tenon/support/clock.hpp"

namespace tenon::jobs {
namespace {

struct EnqueueInput {
  std::string name;
  std::string payload = "{}";
  double delay_seconds = 0;
  std::int32_t priority = 0;
  std::optional<std::string> singleton;
  std::optional<std::string> serial;
  std::optional<std::uint32_t> max_attempts;
  static constexpr auto fields = tenon::fields(
      field("name", &EnqueueInput::name, "`tenon job stats` shows the names").positional(),
      field("payload", &EnqueueInput::payload, "As JSON").positional().defaulted(),
      field("delaySeconds", &EnqueueInput::delay_seconds, "It starts no sooner").range(0, 1e10).defaulted(),
      field("priority", &EnqueueInput::priority, "Higher ones go first").defaulted(),
      field("singleton", &EnqueueInput::singleton, "Add none while one with this key waits or runs")
          .not_empty(),
      field("serial", &EnqueueInput::serial, "Jobs with this key run one at a time, in order").not_empty(),
      field("maxAttempts", &EnqueueInput::max_attempts, "In place of the job's own").at_least(1));
};

Result<Enqueued> enqueue_typed(const EnqueueInput& input, Call& call) {
  TENON_TRY(payload, payload_in(input.payload));
  const Options options{{},           input.delay_seconds, input.priority, input.singleton,
                        input.serial, input.max_attempts};
  return enqueue_job({options, input.name, std::move(payload)}, call);
}

struct JobId {
  std::string id;
  static constexpr auto fields = tenon::fields(field("id", &JobId::id, "The job's id").positional());
};

struct ListInput {
  std::optional<State> state;
  std::optional<std::string> name;
  std::uint32_t limit = 50;
  std::optional<std::string> search;
  std::optional<std::string> before;
  bool hide_internal = false;
  static constexpr auto fields = tenon::fields(
      field("state", &ListInput::state, "Only those in this state"),
      field("name", &ListInput::name, "Only those of this name"),
      field("search", &ListInput::search, "Only those with this text in their id, name, payload or error"),
      field("hideInternal", &ListInput::hide_internal,
            "Leaves out modules' housekeeping, but for dead letters"),
      field("before", &ListInput::before, "The last id of the page before"),
      field("limit", &ListInput::limit, "The most to list").range(1, 10000).defaulted());
};

constexpr std::string_view shown_state = "CASE state WHEN 'delayed' THEN 'waiting' ELSE state END";

/// For LIKE, with ! as its escape.
std::string pattern_around(std::string_view text) {
  return concat('%', replace_all(replace_all(replace_all(text, "!", "!!"), "%", "!%"), "_", "!_"), '%');
}

Result<std::vector<Summary>> list_jobs(const ListInput& input, Call& call) {
  std::string sql = concat("SELECT id, name, ", shown_state,
                           ", attempts, due, CASE WHEN state <> 'done' THEN substr(error, 1, 100) END "
                           "FROM jobs_queue WHERE TRUE");
  std::vector<Json> params{input.limit};
  const auto require = [&](std::string_view condition, Json value) {
    params.push_back(std::move(value));
    sql += " AND " + replace_all(condition, "?", concat('$', params.size()));
  };
  if (input.state) require(concat(shown_state, " = ?"), encode(input.state));
  if (input.name) require("name = ?", *input.name);
  if (input.before) require("id < ?", *input.before);
  if (input.search) {
    require("lower(id || ' ' || name || ' ' || payload || ' ' || coalesce(error, '')) LIKE ? ESCAPE '!'",
            pattern_around(lower_case(*input.search)));
  }
  if (input.hide_internal) {
    TENON_TRY(declared, call.state<Catalog>().all(call));
    for (const auto& [name, job] : *declared) {
      if (job && job->internal) require("(name <> ? OR state = 'dead')", name);
    }
  }
  TENON_TRY(found, db::query(call, sql + " ORDER BY id DESC LIMIT $1", std::move(params)));
  std::vector<Summary> listed;
  for (const db::Row& row : found.rows) {
    TENON_TRY(state, decode<State>(row.at(2)));
    TENON_TRY(error, decode<std::optional<std::string>>(row.at(5)));
    listed.push_back({row[0], row[1], state, row[3], utc_text(row[4]), std::move(error)});
  }
  return listed;
}

struct Tally {
  std::string name;
  std::uint64_t waiting = 0;
  std::uint64_t running = 0;
  std::uint64_t done = 0;
  std::uint64_t dead = 0;
  std::uint64_t cancelled = 0;
  std::int64_t late_seconds = 0;
  std::string description = "(no module here declares it)";
  std::optional<std::int64_t> due_in_seconds;
  bool internal = false;
  static constexpr auto fields = tenon::fields(
      field("name", &Tally::name), field("waiting", &Tally::waiting), field("running", &Tally::running),
      field("done", &Tally::done), field("dead", &Tally::dead), field("cancelled", &Tally::cancelled),
      field("lateSeconds", &Tally::late_seconds, "How long the oldest job that is due has waited"),
      field("dueInSeconds", &Tally::due_in_seconds, "Until the first that waits is due"),
      field("internal", &Tally::internal, "It is a module's housekeeping"),
      field("description", &Tally::description));
};

Result<std::vector<Tally>> count_jobs(const Nothing& /*input*/, Call& call) {
  std::map<std::string, Tally> tallies;
  TENON_TRY(declared, call.state<Catalog>().all(call));
  for (const auto& [name, job] : *declared) {
    tallies[name].description = job ? job->description : job.error().message;
    tallies[name].internal = job && job->internal;
  }
  TENON_TRY(found,
            db::query(call, concat("SELECT name, ", shown_state,
                                   ", count(*), tenon_now() - min(due) FROM jobs_queue GROUP BY 1, 2")));
  for (const db::Row& row : found.rows) {
    TENON_TRY(state, decode<State>(row.at(1)));
    Tally& tally = tallies[row[0]];
    *std::array{&tally.waiting, &tally.running, &tally.done, &tally.dead, &tally.cancelled}.at(
        static_cast<std::size_t>(state)) = row.at(2);
    if (state != State::waiting) continue;
    const auto overdue = row.at(3).get<std::int64_t>() / 1000;
    tally.late_seconds = std::max<std::int64_t>(0, overdue);
    tally.due_in_seconds = std::max<std::int64_t>(0, -overdue);
  }
  std::vector<Tally> listed;
  for (auto& [name, tally] : tallies) listed.emplace_back(std::move(tally)).name = name;
  return listed;
}

struct DeadLetters {
  std::optional<std::string> id;
  std::optional<std::string> name;
  static constexpr auto fields =
      tenon::fields(field("id", &DeadLetters::id, "A dead letter's id").positional(),
                    field("name", &DeadLetters::name, "All dead letters of this name"));
};

struct Changed {
  std::uint64_t jobs = 0;
  static constexpr auto fields = tenon::fields(field("jobs", &Changed::jobs));
};

/// The id and the serial key of each, oldest first.
Result<std::vector<db::Row>> dead_letters(const DeadLetters& input, Call& call) {
  if (input.id.has_value() == input.name.has_value())
    return fail(Code::validation, "name one job by its id, or all of one kind with --name",
                "`tenon job list --state dead` shows them.");
  TENON_TRY(found, db::query(call,
                             concat("SELECT id, serial FROM jobs_queue WHERE state = 'dead' AND ",
                                    input.id ? "id" : "name", " = $1 ORDER BY id"),
                             {input.id ? *input.id : *input.name}));
  if (input.name || !found.rows.empty()) return std::move(found.rows);
  TENON_TRY(job, job_status({*input.id}, call));
  return fail(Code::conflict, concat("job ", job.id, " is ", name_of(job.state), ", and no dead letter"),
              "`tenon job list --state dead` shows them.");
}

Result<Changed> retry_dead(const DeadLetters& input, Call& call) {
  TENON_TRY(rows, dead_letters(input, call));
  Changed changed;
  for (const db::Row& row : rows) {
    db::Batch batch{.notices = {work_notice(), change_notice()}};
    if (row.at(1).is_string()) batch.locks = {serial_lock(row[1].get<std::string>())};
    batch.statements.push_back({concat("UPDATE jobs_queue SET state = 'waiting', attempts = 0, due = "
                                       "tenon_now(), ended = NULL, turn = ",
                                       next_turn("$2"), " WHERE id = $1 AND state = 'dead'"),
                                row});
    const auto results = call.use(db::execute, batch);
    if (!results && results.error().code == Code::conflict) {
      const auto cause = concat("job ", row[0].get<std::string>(),
                                " stays dead: another with its singleton key waits or runs");
      if (input.id) return fail(Code::conflict, cause, "Wait for that one, or discard this one.");
      call.log_warning(cause);
      continue;
    }
    TENON_CHECK(results);
    changed.jobs += results->at(0).changes;
  }
  return changed;
}

Result<Changed> discard_dead(const DeadLetters& input, Call& call) {
  TENON_CHECK(dead_letters(input, call));
  const db::Statement remove{
      concat("DELETE FROM jobs_queue WHERE state = 'dead' AND ", input.id ? "id" : "name", " = $1"),
      {input.id ? *input.id : *input.name}};
  TENON_TRY(deleted, db::run(call, {.statements = {remove}, .notices = {change_notice()}}));
  return Changed{deleted.at(0).changes};
}

}  // namespace

void add_queue_verbs(Module& module) {
  module.verb("job enqueue", "Add a job to the queue", enqueue_typed).render([](const Enqueued& job) {
    return job.id + '\n';
  });
  module.verb("job list", "List the jobs, newest first", list_jobs).read_only();
  module.verb("job stats", "Count the jobs of each name, by state", count_jobs).read_only();
  module
      .verb("job show", "Show a job with its payload, error and result",
            [](const JobId& job, Call& call) { return job_status({job.id}, call); })
      .read_only();
  module.verb("job cancel", "Cancel a job that waits or runs",
              [](const JobId& job, Call& call) { return cancel_job({job.id}, call); });
  module.verb("job retry", "Put dead letters back into the queue", retry_dead);
  module.verb("job discard", "Delete dead letters", discard_dead);
}

}  // namespace tenon::jobs
