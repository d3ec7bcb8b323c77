#include "postgres/pipeline.hpp"

namespace tenon::db {
namespace {

constexpr std::size_t most_prepared_statements = 256;
constexpr auto cancellation_check = std::chrono::milliseconds(50);

/// `state` is an SQLSTATE.
Error error_for_state(std::string_view state, const std::string& said, std::string_view database) {
  const auto about_server = concat("the database ", database, ": ", said);
  const auto among = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return state.starts_with(start); });
  };
  if (among({"40", "55P03", "53300"}))
    return {Code::db_busy, about_server, "Another transaction holds what it needs. Try again."};
  if (among({"23"})) return {Code::conflict, said, "Change the values, or the row that is there."};
  if (among({"42501"})) return {Code::forbidden, about_server, "Grant that to the role in database.url."};
  if (among({"53100"})) return {Code::unavailable, about_server, "Free some disk space on its server."};
  if (among({"25006"}))
    return {Code::unavailable, about_server, "Name the primary in database.url, not a standby."};
  if (among({"57014"})) return {Code::timeout, about_server, "Check the server's statement_timeout."};
  if (among({"3F000"}))
    return {Code::unavailable, about_server, "Give the role a schema that it may create tables in."};
  if (state.empty() || among({"08", "53", "57", "58", "XX"}))
    return {Code::unavailable, about_server, "See the server's log, and try again."};
  if (among({"42P18"}))
    return {Code::validation, concat("SQL: ", said), "Write CAST($1 AS TEXT) or the like."};
  return {Code::validation, concat("SQL: ", said), "Correct the statement."};
}

}  // namespace

std::string one_line(std::string_view message) {
  return std::string(trim(message.substr(0, message.find('\n'))));
}

Pipeline::Pipeline(const Libpq& pq, PGconn* session, std::string name, std::function<bool()> stops)
    : pq_(pq), session_(session), name_(std::move(name)), stops_(std::move(stops)) {
  pq_.setNoticeProcessor(session_, [](void*, const char*) {}, nullptr);
  if (pq_.setnonblocking(session_, 1) != 0 || pq_.enterPipelineMode(session_) == 0) close();
}

void Pipeline::close() {
  if (open()) pq_.finish(std::exchange(session_, nullptr));
}

Error Pipeline::lose() {
  Error error{Code::unavailable, concat("lost the connection to the database ", name_),
              "Try again: Tenon connects anew. If it goes on, check the server and the network."};
  if (open()) error.message += concat(": ", one_line(pq_.errorMessage(session_)));
  close();
  // The server's own last words say more, as of a full disk.
  if (failure_ && failure_->code == Code::unavailable) return *failure_;
  return error;
}

Result<> Pipeline::catch_up() {
  failure_.reset();
  if (!open()) return fail(lose());
  pollfd watched{descriptor(), POLLIN, 0};
  do {
    if (pq_.consumeInput(session_) == 0) return fail(lose());
  } while (::poll(&watched, 1, 0) > 0);
  return {};
}

std::optional<std::string> Pipeline::next_notification() {
  const std::unique_ptr<PGnotify, void (*)(void*)> came(pq_.notifies(session_), pq_.freemem);
  return came ? std::optional<std::string>(came->extra) : std::nullopt;
}

Result<> Pipeline::send(const Command& command, std::vector<Sent>& sent) {
  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> sizes;
  std::vector<int> formats;
  std::string key;
  for (const Parameter& parameter : command.parameters) {
    types.push_back(parameter.type);
    values.push_back(parameter.value ? parameter.value->c_str() : nullptr);
    sizes.push_back(parameter.value ? static_cast<int>(parameter.value->size()) : 0);
    formats.push_back(parameter.binary ? 1 : 0);
    key += concat(parameter.type, ',');
  }
  const auto count = static_cast<int>(types.size());
  const std::size_t text_at = key.append(":").size();
  key += command.sql;
  const auto [known, fresh] = prepared_.try_emplace(key);
  if (fresh) {
    known->second = concat('s', ++last_prepared_);
    if (pq_.sendPrepare(session_, known->second.c_str(), &key[text_at], count, types.data()) == 0)
      return fail(lose());
    sent.push_back({std::move(key)});
  }
  if (pq_.sendQueryPrepared(session_, known->second.c_str(), count, values.data(), sizes.data(),
                            formats.data(), 0) == 0)
    return fail(lose());
  sent.emplace_back();
  return {};
}

void Pipeline::interrupt(Error why) {
  if (interruption_) return;
  interruption_ = std::move(why);
  grace_ = Deadline(std::chrono::seconds(1));
  const std::unique_ptr<PGcancel, void (*)(PGcancel*)> request(pq_.getCancel(session_), pq_.freeCancel);
  std::array<char, 256> fault{};
  pq_.cancel(request.get(), fault.data(), static_cast<int>(fault.size()));
}

Result<> Pipeline::await_result() {
  while (pq_.isBusy(session_) != 0) {
    const int unsent = pq_.flush(session_);
    if (unsent < 0) return fail(lose());
    // Sending may have read the answer.
    if (pq_.isBusy(session_) == 0) break;
    std::array watched{pollfd{descriptor(), static_cast<short>(POLLIN | (unsent > 0 ? POLLOUT : 0)), 0}};
    if (!wait_for_any(watched, Deadline(cancellation_check)) && stops_()) interrupt({Code::cancelled});
    if (interruption_ && grace_.passed()) {
      close();
      return fail(*interruption_);
    }
    if (pq_.consumeInput(session_) == 0) return fail(lose());
  }
  return {};
}

Error Pipeline::error_of(const PGresult* result) {
  const auto part = [&](char which) {
    const char* text = pq_.resultErrorField(result, which);
    return std::string_view(text != nullptr ? text : "");
  };
  if (part(PG_DIAG_SQLSTATE).empty()) return lose();
  if (interruption_) return *interruption_;
  stale_ = part(PG_DIAG_SOURCE_FUNCTION) == "RevalidateCachedQuery";
  return error_for_state(part(PG_DIAG_SQLSTATE), std::string(part(PG_DIAG_MESSAGE_PRIMARY)), name_);
}

void Pipeline::add_row(const PGresult* result, Rows& rows, RowBudget& budget) {
  if (failure_) return;
  if (!rows.columns) {
    auto& names = rows.columns.emplace();
    for (int column = 0; column < pq_.nfields(result); ++column)
      names.emplace_back(pq_.fname(result, column));
  }
  Row& row = rows.rows.emplace_back();
  for (int column = 0; column < pq_.nfields(result); ++column) {
    const std::string_view text(pq_.getvalue(result, 0, column),
                                static_cast<std::size_t>(pq_.getlength(result, 0, column)));
    row.push_back(pq_.getisnull(result, 0, column) != 0 ? Json()
                                                        : from_column(pq_.ftype(result, column), text));
    if (const auto spent = budget.spend(row.back()); !spent) {
      failure_ = spent.error();
      return interrupt(spent.error());
    }
  }
}

Result<bool> Pipeline::receive(Rows& rows, RowBudget& budget) {
  // Row by row, so that a result without end does not fill the memory.
  pq_.setSingleRowMode(session_);
  for (bool done = true;;) {
    TENON_CHECK(await_result());
    const std::unique_ptr<PGresult, void (*)(PGresult*)> result(pq_.getResult(session_), pq_.clear);
    if (!result) return done;
    const auto status = pq_.resultStatus(result.get());
    if (status == PGRES_SINGLE_TUPLE) {
      add_row(result.get(), rows, budget);
    } else if (status == PGRES_TUPLES_OK || status == PGRES_COMMAND_OK) {
      if (!std::string_view(pq_.cmdStatus(result.get())).starts_with("SELECT"))
        rows.changes = std::strtoull(pq_.cmdTuples(result.get()), nullptr, 10);
    } else {
      done = false;
      if (status == PGRES_PIPELINE_ABORTED) continue;
      Error error = error_of(result.get());
      if (!open()) return fail(std::move(error));
      if (!failure_) failure_ = std::move(error);
    }
  }
}

Result<std::vector<Rows>> Pipeline::run(const std::vector<Command>& commands) {
  failure_.reset();
  interruption_.reset();
  if (!open()) return fail(lose());
  std::vector<Sent> sent;
  // A transaction that has failed takes nothing but its rollback.
  const bool forgets = (stale_ || prepared_.size() > most_prepared_statements) &&
                       pq_.transactionStatus(session_) != PQTRANS_INERROR;
  if (forgets) {
    TENON_CHECK(send({"DEALLOCATE ALL"}, sent));
    prepared_.clear();
    stale_ = false;
  }
  for (const Command& command : commands) TENON_CHECK(send(command, sent));
  if (pq_.pipelineSync(session_) == 0) return fail(lose());

  std::vector<Rows> results;
  RowBudget budget;
  for (const Sent& one : sent) {
    Rows rows;
    TENON_TRY(done, receive(rows, budget));
    if (one.preparing.empty()) results.push_back(std::move(rows));
    if (!done) prepared_.erase(one.preparing);
  }
  // A commit at the pipeline's end can fail too, as on a deferred constraint.
  for (int empty = 0;;) {
    TENON_CHECK(await_result());
    const std::unique_ptr<PGresult, void (*)(PGresult*)> result(pq_.getResult(session_), pq_.clear);
    if (result && pq_.resultStatus(result.get()) == PGRES_PIPELINE_SYNC) break;
    if (result && !failure_) failure_ = error_of(result.get());
    if (!open() || pq_.status(session_) != CONNECTION_OK || (!result && ++empty > 1)) return fail(lose());
  }
  if (failure_) return fail(*failure_);
  if (forgets) results.erase(results.begin());
  return results;
}

}  // namespace tenon::db
