// Brings a module's tables up to date before it first uses them.
#pragma once

#include <mutex>

#include "connection.hpp"

namespace tenon::db {

/// One module's migrations.
struct History {
  std::string module;
  bool confined = true;
  std::vector<Migration> steps;
};

/// Of those among `descriptors` that name `module`.
Result<History> history_of(const std::vector<Json>& descriptors, const std::string& module, bool confined);

/// Of every module that has some, in boot order.
Result<std::vector<History>> all_histories(const Call& call);

Error behind_database(const History& history, std::size_t applied);

/// The version that the database has of each module.
Result<std::map<std::string, std::size_t>> applied_versions(Connection& connection);

/// Within a transaction whose turn it is to migrate. Gives how many it applied.
Result<std::size_t> migrate(Connection& connection, Dialect dialect, const History& history);

/// Safe to use from any thread.
class Migrations {
 public:
  /// Gives what the module's SQL may name, or nothing for one that is trusted.
  Result<std::optional<Reach>> apply(const Call& call, Connection& connection, const std::string& module,
                                     bool confined);

 private:
  std::mutex mutex_;
  Names done_;
};

}  // namespace tenon::db
