// One connection to PostgreSQL.
#pragma once

#include "postgres/pipeline.hpp"

namespace tenon::db {

class PostgresConnection final : public Connection {
 public:
  /// It takes over `session`.
  PostgresConnection(const Instance& instance, const Libpq& pq, PGconn* session, const std::string& name)
      : instance_(instance), name_(name), pipeline_(pq, session, name, [this] { return cancelled(); }) {}

  /// Sets what the module relies on, whatever the server's defaults.
  Result<> configure(std::chrono::milliseconds patience);

  Result<std::vector<Rows>> execute(const Batch& batch, Author author) override;
  Result<> run_script(const std::string& sql, Reach* reach) override;
  Result<> begin() override;
  Result<> commit() override;
  void abandon() override;
  bool in_transaction() const override { return stage_ != Stage::none && pipeline_.open(); }
  bool usable() override { return pipeline_.catch_up() && !pipeline_.in_transaction(); }

  Result<> make_ready() override;
  Result<> await_turn_to_migrate() override;
  Result<Names> relations() override;
  Result<int> start_listening() override;
  Result<bool> take_notices(std::vector<Notice>& notices) override;

 private:
  /// BEGIN travels with the first batch, and a batch's RELEASE with the next, which saves their round trips.
  enum class Stage : std::uint8_t { none, promised, begun, saved };

  struct Plan {
    std::vector<Command> commands;
    /// The place of the batch's first statement among them.
    std::size_t first = 0;
    bool writes = false;
    /// Its results may yet fail it, so it must not commit before they are seen.
    bool judged = false;
  };

  Result<> add_statement(Plan& plan, const Statement& statement, Author author) const;
  Result<Plan> plan_of(const Batch& batch, Author author) const;
  Result<std::vector<Rows>> attempt(const Batch& batch, Author author);
  Result<std::vector<Rows>> send(const std::vector<Command>& commands, bool commits);
  void undo_batch();

  const Instance& instance_;
  const std::string name_;
  Pipeline pipeline_;
  Stage stage_ = Stage::none;
};

}  // namespace tenon::db
