#include "batches.hpp"

#include <ranges>

#include "common/unlocking.hpp"
#include "contributions.hpp"
#include "database.hpp"
#include "migrations.hpp"
#include "tenon/contracts/host.hpp"

namespace tenon::db {
namespace {

struct OpenTransaction {
  /// Null until its first batch.
  std::shared_ptr<Connection> connection;
  bool ended = false;
  /// Calls beneath its owner may run side by side.
  std::mutex mutex;
};

Error transaction_is_over() {
  return {Code::conflict, "the transaction has ended, by a failure or by another call",
          "Start again with db.begin."};
}

/// `caller` is null for the module's own SQL.
Result<std::optional<Reach>> admit(const Call& call, Connection& connection, const CallInfo* caller) {
  if (caller == nullptr) return std::nullopt;
  return call.state<Migrations>().apply(call, connection, caller->from.value_or(""), caller->from_confined);
}

Result<std::vector<Rows>> execute_within(OpenTransaction& open, const Batch& batch, const Call& call,
                                         const CallInfo* caller) {
  if (open.ended || (open.connection && !open.connection->in_transaction()))
    return fail(transaction_is_over());
  TENON_TRY(connection,
            open.connection ? open.connection : call.state<Database>().connect(call, Use::transaction));
  connection->serve(&call);
  TENON_TRY(reach, admit(call, *connection, caller));
  if (!open.connection) TENON_CHECK(connection->begin());
  open.connection = connection;
  return connection->execute(batch, {caller == nullptr, reach ? &*reach : nullptr});
}

Result<std::vector<Rows>> execute_as(const Batch& batch, const Call& call, const CallInfo* caller) {
  if (batch.transaction) {
    TENON_TRY(open, call.held<OpenTransaction>(*batch.transaction));
    const std::scoped_lock lock(open->mutex);
    auto results = execute_within(*open, batch, call, caller);
    if (open->connection) open->connection->serve(nullptr);
    return results;
  }
  TENON_TRY(connection, call.state<Database>().connect(call));
  TENON_TRY(reach, admit(call, *connection, caller));
  return connection->execute(batch, {caller == nullptr, reach ? &*reach : nullptr});
}

/// Each is copied, so parameters that all name the same bytes could fill the memory.
Result<> take_blobs(Batch& batch, std::string_view bytes) {
  std::size_t left = bytes.size();
  for (Statement& statement : batch.statements) {
    for (const Json& value : statement.params) {
      if (!member(value, "size").is_number_unsigned()) continue;
      if (value["size"].get<std::size_t>() > left)
        return fail(Code::validation, "the batch's blobs are more than its raw bytes",
                    "Send it with db::run().");
      left -= value["size"].get<std::size_t>();
    }
    unpack_blobs(statement.params, bytes);
  }
  return {};
}

bool unlock(const Instance& instance) {
  const auto unlockers = instance.use(host::contributions, {std::string(unlocker_kind)});
  return unlockers && std::ranges::any_of(*unlockers, [&](const Json& it) {
           return instance
               .call<bool>(unlocker_kind, text_of(it, "name"), Nothing{},
                           {.module = std::string(text_of(it, "module"))})
               .value_or(false);
         });
}

std::size_t size_of_blobs(const std::vector<Rows>& results) {
  std::size_t size = 0;
  for (const Rows& result : results) {
    for (const Json& value : result.rows | std::views::join) size += bytes_of(value).size();
  }
  return size;
}

Result<std::vector<Rows>> execute_batch(Batch batch, Call& call) {
  const CallInfo info = call.info();
  TENON_CHECK(take_blobs(batch, call.bytes()));
  for (std::string& lock : batch.locks) lock = shared_name(info, lock);
  for (Notice& notice : batch.notices) {
    if (notice.channel.size() > 256 || notice.payload.size() > 1024) {
      return fail(Code::validation, "a notice's channel may have 256 bytes, and its payload 1,024",
                  "Send an id, and keep the rest in a table.");
    }
    notice.channel = shared_name(info, notice.channel);
  }
  auto done = execute_as(batch, call, &info);
  if (!done && done.error().code == Code::db_busy && unlock(call.instance()) && !batch.transaction)
    done = execute_as(batch, call, &info);
  TENON_TRY(results, std::move(done));
  std::string bytes;
  bytes.reserve(size_of_blobs(results));
  for (Rows& result : results) {
    for (Row& row : result.rows) pack_blobs(row, bytes);
  }
  call.attach(std::move(bytes));
  return std::move(results);
}

Result<Transaction> begin_transaction(const Nothing& /*input*/, Call& call) {
  TENON_TRY(handle, call.hold(std::make_shared<OpenTransaction>(), {.for_caller = true, .exclusive = true}));
  return Transaction{handle};
}

Result<> end_transaction(const Transaction& named, const Call& call, bool keep) {
  TENON_TRY(open, call.take<OpenTransaction>(named.handle));
  const std::scoped_lock lock(open->mutex);
  open->ended = true;
  const auto connection = std::exchange(open->connection, nullptr);
  if (!keep || !connection) return {};
  if (!connection->in_transaction()) return fail(transaction_is_over());
  return connection->commit();
}

}  // namespace

Result<std::vector<Rows>> execute_own(const Batch& batch, const Call& call) {
  return execute_as(batch, call, nullptr);
}

std::string shared_name(const CallInfo& info, const std::string& name) {
  return concat(info.from_confined ? info.from.value_or("?") : "", '/', name);
}

void add_batch_services(Module& module) {
  module.init(Database::add_to);
  module.state<Migrations>();
  module
      .service(backend,
               [](const Nothing&, Call& call) -> Result<Backend> {
                 return Backend{call.state<Database>().driver().dialect()};
               })
      .read_only();
  module.service(execute, execute_batch);
  module.service(begin, begin_transaction);
  module.service(commit,
                 [](const Transaction& named, Call& call) { return end_transaction(named, call, true); });
  module.service(roll_back,
                 [](const Transaction& named, Call& call) { return end_transaction(named, call, false); });
}

}  // namespace tenon::db
