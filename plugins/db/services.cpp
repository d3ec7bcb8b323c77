#include "services.hpp"

#include "database.hpp"
#include "migrations.hpp"

namespace tenon::db {
namespace {

struct OpenTransaction {
  std::shared_ptr<Connection> connection;
  /// Calls beneath its owner may run side by side.
  std::mutex mutex;
};

Error transaction_is_over() {
  return {Code::conflict, "the transaction has ended, by a failure or by another call",
          "Start again with db.begin."};
}

/// What the calling module's SQL may name, or nothing for one that is trusted.
Result<std::optional<Reach>> admit_caller(const Call& call, Connection& connection) {
  const CallInfo info = call.info();
  TENON_TRY(reach,
            call.state<Migrations>().apply(call, connection, info.from.value_or(""), info.from_confined));
  return info.from_confined ? std::optional(std::move(reach)) : std::nullopt;
}

Result<std::vector<Rows>> run_batch(const Batch& batch, Connection& connection, Reach* reach) {
  std::vector<Rows> results;
  results.reserve(batch.statements.size());
  for (const Statement& statement : batch.statements) {
    TENON_TRY(rows, connection.run_for(statement, reach));
    results.push_back(std::move(rows));
  }
  return results;
}

Result<std::vector<Rows>> execute_within(const Batch& batch, Connection& connection, const Call& call) {
  TENON_TRY(reach, admit_caller(call, connection));
  TENON_CHECK(connection.run({"SAVEPOINT batch"}));
  auto results = run_batch(batch, connection, reach ? &*reach : nullptr);
  connection.serve(nullptr);
  if (!connection.in_transaction()) return results;
  if (!results) TENON_CHECK(connection.run({"ROLLBACK TO batch"}));
  TENON_CHECK(connection.run({"RELEASE batch"}));
  return results;
}

Result<std::vector<Rows>> execute_batch(const Batch& batch, Call& call) {
  if (batch.transaction) {
    TENON_TRY(open, call.held<OpenTransaction>(*batch.transaction));
    const std::scoped_lock lock(open->mutex);
    if (!open->connection || !open->connection->in_transaction()) return fail(transaction_is_over());
    open->connection->serve(&call);
    auto results = execute_within(batch, *open->connection, call);
    open->connection->serve(nullptr);
    return results;
  }
  TENON_TRY(connection, call.state<Database>().connect(call));
  TENON_TRY(own, admit_caller(call, *connection));
  Reach* reach = own ? &*own : nullptr;
  bool writing = false;
  for (auto it = batch.statements.begin(); !writing && it != batch.statements.end(); ++it) {
    TENON_TRY(writes, connection->writes(*it, reach));
    writing = writes;
  }
  TENON_CHECK(connection->begin(writing, batch.durable));
  TENON_TRY(results, run_batch(batch, *connection, reach));
  TENON_CHECK(connection->run({"COMMIT"}));
  return std::move(results);
}

Result<Transaction> begin_transaction(const Nothing& /*input*/, Call& call) {
  TENON_TRY(connection, call.state<Database>().connect(call));
  TENON_CHECK(admit_caller(call, *connection));
  TENON_CHECK(connection->begin(true, true));
  connection->serve(nullptr);
  auto open = std::make_shared<OpenTransaction>();
  open->connection = std::move(connection);
  TENON_TRY(handle, call.hold(std::move(open), {.for_caller = true, .exclusive = true}));
  return Transaction{handle};
}

Result<> end_transaction(const Transaction& named, const Call& call, bool keep) {
  TENON_TRY(open, call.take<OpenTransaction>(named.handle));
  const std::scoped_lock lock(open->mutex);
  const auto connection = std::exchange(open->connection, nullptr);
  if (!keep) return {};
  if (!connection->in_transaction()) return fail(transaction_is_over());
  TENON_CHECK(connection->run({"COMMIT"}));
  return {};
}

}  // namespace

void add_services(Module& module) {
  module.init(Database::add_to);
  module.state<Migrations>();
  module.service(execute, execute_batch);
  module.service(begin, begin_transaction);
  module.service(commit,
                 [](const Transaction& named, Call& call) { return end_transaction(named, call, true); });
  module.service(roll_back,
                 [](const Transaction& named, Call& call) { return end_transaction(named, call, false); });
}

}  // namespace tenon::db
