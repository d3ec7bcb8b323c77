#include "journal/tables.hpp"

#include "journal/claim.hpp"

namespace tenon::agent {
namespace {

constexpr const char* first_tables = R"(CREATE TABLE agent_runs (
  id TEXT COLLATE "C" PRIMARY KEY, number BIGINT NOT NULL UNIQUE, thread TEXT NOT NULL, root TEXT NOT NULL, status TEXT NOT NULL,
  model TEXT NOT NULL, task TEXT NOT NULL, started BIGINT NOT NULL, settings_files TEXT NOT NULL);
CREATE INDEX agent_runs_by_thread ON agent_runs (thread, number);
CREATE INDEX agent_runs_by_root ON agent_runs (root, number);
CREATE TABLE agent_events (run TEXT NOT NULL, seq BIGINT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (run, seq));
CREATE TABLE agent_approvals (
  id TEXT COLLATE "C" PRIMARY KEY, run TEXT NOT NULL, call_key TEXT NOT NULL, question TEXT NOT NULL, status TEXT NOT NULL,
  always BIGINT NOT NULL, reason TEXT NOT NULL, expires BIGINT NOT NULL);
CREATE INDEX agent_approvals_by_run ON agent_approvals (run, call_key);
CREATE TABLE agent_inbox (run TEXT NOT NULL, number BIGINT NOT NULL, text TEXT, PRIMARY KEY (run, number)))";

constexpr const char* team_columns = R"(ALTER TABLE agent_runs ADD COLUMN agent TEXT;
ALTER TABLE agent_runs ADD COLUMN parent TEXT;
ALTER TABLE agent_runs ADD COLUMN top_thread TEXT;
CREATE INDEX agent_runs_by_top_thread ON agent_runs (top_thread) WHERE top_thread IS NOT NULL)";

/// For a run that was read as running.
Result<Status> present_status(const Call& call, const std::string& run) {
  TENON_TRY(held, thread_owners.is_held(call.instance(), run));
  if (held) return Status::running;
  // Its owner may have ended it in between.
  TENON_TRY(found, db::query(call, "SELECT status FROM agent_runs WHERE id = $1", {run}));
  TENON_TRY(status, decode<Status>(found.rows.at(0).at(0)));
  return status == Status::running ? Status::interrupted : status;
}

constexpr std::string_view run_columns =
    "SELECT id, status, started, model, task, thread, root, settings_files, agent, parent FROM agent_runs ";

Result<std::vector<Summary>> select_runs(const Call& call, std::string_view condition,
                                         std::vector<Json> params) {
  TENON_TRY(found, db::query(call, concat(run_columns, condition), std::move(params)));
  std::vector<Summary> runs;
  for (const db::Row& row : found.rows) {
    TENON_TRY(run, decode<Summary>({{"id", row[0]},
                                    {"status", row[1]},
                                    {"started", utc_text(row[2])},
                                    {"model", row[3]},
                                    {"task", row[4]},
                                    {"threadId", row[5]},
                                    {"root", row[6]},
                                    {"agent", row[8]},
                                    {"parentId", row[9]},
                                    {"settingsFiles", Json::parse(row[7].get<std::string>())}}));
    TENON_TRY(status, run.status == Status::running ? present_status(call, run.id) : run.status);
    run.status = status;
    runs.push_back(std::move(run));
  }
  return runs;
}

}  // namespace

void add_tables(Module& module) {
  module.data(std::string(db::migration_kind), "owners", encode(db::Migration{2, thread_owners.table_sql()}));
  module.data(std::string(db::migration_kind), "journal", encode(db::Migration{1, first_tables}));
  module.data(std::string(db::migration_kind), "teams", encode(db::Migration{3, team_columns}));
}

Result<std::string> complete_id(const Link& link, std::string_view table, const std::string& start,
                                std::string_view what, const char* hint) {
  TENON_TRY(found, db::query(link, concat("SELECT id FROM ", table, " WHERE id >= $1 AND id < $2 LIMIT 2"),
                             {start, start + 'z'}));
  if (found.rows.empty() || start.empty())
    return fail(Code::not_found, concat("no ", what, " has the id '", start, "'"), hint);
  if (found.rows.size() > 1)
    return fail(Code::validation, concat("more than one ", what, " starts with '", start, "'"),
                "Give more of the id.");
  return found.rows[0][0].get<std::string>();
}

Result<Summary> find_run(const Call& call, const std::string& id) {
  TENON_TRY(whole, complete_id(call, "agent_runs", id, "run", "`tenon history list` shows the runs."));
  TENON_TRY(runs, select_runs(call, "WHERE id = $1", {whole}));
  return std::move(runs.at(0));
}

Result<std::vector<Summary>> list_runs(const Call& call, const Listing& wanted) {
  return select_runs(call, concat(wanted.all ? "" : "WHERE root = $2 ", "ORDER BY number DESC LIMIT $1"),
                     {wanted.limit, call.instance().root().native()});
}

Result<std::vector<std::string>> runs_of_thread(const Link& link, const std::string& thread) {
  TENON_TRY(found, db::query(link, "SELECT id FROM agent_runs WHERE thread = $1 ORDER BY number", {thread}));
  std::vector<std::string> ids;
  ids.reserve(found.rows.size());
  for (const db::Row& row : found.rows) ids.push_back(row[0]);
  return ids;
}

Result<> read_events(const Link& link, const std::string& run, std::uint64_t after,
                     const std::function<void(const Json& event)>& take) {
  for (std::size_t page = 256;;) {
    const auto found = db::query(
        link, "SELECT seq, body FROM agent_events WHERE run = $1 AND seq > $2 ORDER BY seq LIMIT $3",
        {run, after, page});
    // Events with images can be too many bytes for one answer.
    if (!found && found.error().code == Code::validation && page > 1) {
      page /= 4;
      continue;
    }
    TENON_CHECK(found);
    for (const db::Row& row : found->rows) {
      after = row[0];
      TENON_TRY(event,
                parse_json(row[1].get_ref<const std::string&>(), concat("event ", after, " of run ", run)));
      take(event);
    }
    if (found->rows.size() < page) return {};
  }
}

}  // namespace tenon::agent
