#include "postgres/connection.hpp"

#include "postgres/confinement.hpp"
#include "sql_text.hpp"

namespace tenon::db {
namespace {

constexpr std::size_t most_parameters = 65535;

/// They end a transaction, or change a session that others use next.
constexpr std::array<std::string_view, 14> session_words{
    "begin",   "start",   "commit",     "end",     "rollback", "abort",  "savepoint",
    "release", "prepare", "deallocate", "discard", "copy",     "listen", "unlisten"};

Result<Command> command_with_text(std::string_view sql, const std::string& text) {
  TENON_TRY(parameter, to_parameter(text));
  return Command{sql, {std::move(parameter)}};
}

}  // namespace

Result<> PostgresConnection::add_statement(Plan& plan, const Statement& statement, Author author) const {
  const std::string& sql = statement.postgres ? *statement.postgres : statement.sql;
  if (contains(sql, {"\0", 1}) || statements_in(sql).size() != 1) return fail(not_one_statement());
  const Outline outline = outline_of(sql);
  if (!author.own && has(session_words, outline.first_word)) return fail(sql_not_allowed(outline.first_word));
  if (author.reach != nullptr) TENON_CHECK(check_reach(instance_, sql, *author.reach));
  Command command{sql};
  for (const std::size_t number : outline.parameters) {
    if (number > most_parameters)
      return fail(Code::validation, concat("SQL: a statement may have ", most_parameters, " parameters"),
                  "Split it over a batch.");
    if (number == 0 || number > statement.params.size() || statement.params[number - 1].is_structured())
      return fail(no_plain_value(concat('$', number)));
    if (number > command.parameters.size()) command.parameters.resize(number, unused_parameter());
    TENON_TRY(parameter, to_parameter(statement.params[number - 1]));
    command.parameters[number - 1] = std::move(parameter);
  }
  plan.commands.push_back(std::move(command));
  plan.writes = plan.writes || outline.first_word != "select";
  plan.judged = plan.judged || statement.needs_row || outline.returning ||
                !has(std::array{"insert", "update", "delete"}, outline.first_word);
  return {};
}

Result<PostgresConnection::Plan> PostgresConnection::plan_of(const Batch& batch, Author author) const {
  Plan plan{.writes = !batch.notices.empty()};
  if (!batch.durable && stage_ == Stage::none)
    plan.commands.push_back({"SELECT set_config('synchronous_commit', 'off', true)"});
  // In one order, so that two batches never wait for each other.
  for (const std::string& name : Names(batch.locks.begin(), batch.locks.end())) {
    TENON_TRY(lock, command_with_text("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", name));
    plan.commands.push_back(std::move(lock));
  }
  plan.first = plan.commands.size();
  for (const Statement& statement : batch.statements) TENON_CHECK(add_statement(plan, statement, author));
  for (const Notice& notice : batch.notices) {
    TENON_TRY(notify, command_with_text("SELECT pg_notify('tenon', $1)",
                                        dump(Json::array({notice.channel, notice.payload}))));
    plan.commands.push_back(std::move(notify));
  }
  return plan;
}

Result<std::vector<Rows>> PostgresConnection::send(const std::vector<Command>& commands, bool commits) {
  auto results = pipeline_.run(commands);
  if (results) return results;
  if (results.error().code == Code::cancelled) results = fail(why_cancelled());
  if (commits && !pipeline_.open()) {
    results.error().message += ", during a commit";
    results.error().hint =
        concat("The change may or may not have been kept, so look first. ", results.error().hint);
  }
  return results;
}

void PostgresConnection::undo_batch() {
  if (stage_ == Stage::saved) {
    if (!pipeline_.run({{"ROLLBACK TO batch"}})) pipeline_.close();
  } else if (pipeline_.in_transaction() && !pipeline_.run({{"ROLLBACK"}})) {
    pipeline_.close();
  }
}

Result<std::vector<Rows>> PostgresConnection::attempt(const Batch& batch, Author author) {
  TENON_TRY(plan, plan_of(batch, author));
  const bool alone = stage_ == Stage::none;
  const bool commits_apart = alone && plan.writes && plan.judged;
  std::vector<Command> opening;
  if (commits_apart || stage_ == Stage::promised) opening.push_back({"BEGIN"});
  if (stage_ == Stage::saved) opening.push_back({"RELEASE batch"});
  if (stage_ == Stage::begun || stage_ == Stage::saved) {
    opening.push_back({"SAVEPOINT batch"});
    stage_ = Stage::saved;
  }
  plan.commands.insert(plan.commands.begin(), opening.begin(), opening.end());
  auto all = send(plan.commands, alone && plan.writes && !commits_apart);
  std::vector<Rows> results;
  for (std::size_t i = 0; all && i < batch.statements.size(); ++i) {
    Rows& rows = results.emplace_back(std::move(all->at(opening.size() + plan.first + i)));
    if (!batch.statements[i].named) rows.columns.reset();
    if (batch.statements[i].needs_row && rows.changes == 0 && rows.rows.empty())
      all = fail(no_row_matched(i));
  }
  if (!all) {
    undo_batch();
    return all;
  }
  if (stage_ == Stage::promised) stage_ = Stage::begun;
  if (commits_apart) TENON_CHECK(send({{"COMMIT"}}, true));
  return results;
}

Result<std::vector<Rows>> PostgresConnection::execute(const Batch& batch, Author author) {
  auto results = attempt(batch, author);
  // Another node's migration has changed the columns of a statement that this session had prepared.
  if (!results && pipeline_.was_stale()) return attempt(batch, author);
  return results;
}

Result<> PostgresConnection::run_script(const std::string& sql, Reach* reach) {
  Batch batch;
  for (const auto statement : statements_in(sql)) batch.statements.push_back({std::string(statement)});
  TENON_CHECK(execute(batch, {false, reach}));
  return {};
}

Result<> PostgresConnection::begin() {
  stage_ = Stage::promised;
  return {};
}

Result<> PostgresConnection::commit() {
  if (std::exchange(stage_, Stage::none) != Stage::promised) TENON_CHECK(send({{"COMMIT"}}, true));
  return {};
}

void PostgresConnection::abandon() {
  stage_ = Stage::none;
  undo_batch();
}

Result<int> PostgresConnection::start_listening() {
  // One channel carries all, so a subscription costs the server nothing.
  TENON_CHECK(pipeline_.run({{"LISTEN tenon"}}));
  return pipeline_.descriptor();
}

Result<bool> PostgresConnection::take_notices(std::vector<Notice>& notices) {
  TENON_CHECK(pipeline_.catch_up());
  while (const auto payload = pipeline_.next_notification()) {
    const auto parts = parse_json(*payload).and_then(decode<std::vector<std::string>>);
    if (parts && parts->size() == 2) notices.push_back({parts->front(), parts->back()});
  }
  return true;
}

}  // namespace tenon::db
