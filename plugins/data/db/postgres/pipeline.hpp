// A session with PostgreSQL, in which a list of statements takes one round trip.
#pragma once

#include <functional>
#include <unordered_map>

#include "../connection.hpp"
#include "postgres/values.hpp"
#include "tenon/support/process.hpp"

namespace tenon::db {

struct Command {
  std::string_view sql;
  std::vector<Parameter> parameters;
};

/// One thread uses it at a time.
class Pipeline {
 public:
  /// `name` is the database's, for messages. `stops` tells whether to give up waiting.
  Pipeline(const Libpq& pq, PGconn* session, std::string name, std::function<bool()> stops);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline() { close(); }

  /// It ends at the first failure. Outside BEGIN and COMMIT, the commands are one transaction. What `stops`
  /// ends is `cancelled`.
  Result<std::vector<Rows>> run(const std::vector<Command>& commands);
  /// Whether the last run failed only since the tables changed beneath a prepared statement.
  bool was_stale() const { return stale_; }

  bool open() const { return session_ != nullptr; }
  bool in_transaction() const { return open() && pq_.transactionStatus(session_) != PQTRANS_IDLE; }
  int descriptor() const { return pq_.socket(session_); }
  /// Takes in what came unasked, such as the news of the server's shutdown.
  Result<> catch_up();
  /// The payload of the next notification that has come.
  std::optional<std::string> next_notification();
  void close();

 private:
  struct Sent {
    /// Set where it prepares a statement, rather than runs one.
    std::string preparing;
  };

  Result<> send(const Command& command, std::vector<Sent>& sent);
  Result<> await_result();
  /// Gives whether the server did it.
  Result<bool> receive(Rows& rows, RowBudget& budget);
  void add_row(const PGresult* result, Rows& rows, RowBudget& budget);
  void interrupt(Error why);
  Error error_of(const PGresult* result);
  Error lose();

  const Libpq& pq_;
  PGconn* session_;
  const std::string name_;
  const std::function<bool()> stops_;
  /// By their types and text.
  std::unordered_map<std::string, std::string> prepared_;
  std::uint64_t last_prepared_ = 0;
  bool stale_ = false;
  std::optional<Error> failure_;
  /// Set once the server was asked to cancel: why, and how long it may take.
  std::optional<Error> interruption_;
  Deadline grace_;
};

/// libpq's message on one line.
std::string one_line(std::string_view message);

}  // namespace tenon::db
