// Brings a module's tables up to date before it first uses them.
#pragma once

#include <mutex>

#include "connection.hpp"

namespace tenon::db {

/// Safe to use from any thread.
class Migrations {
 public:
  /// Gives what the module owns. Within a transaction, the migrations become part of it.
  Result<Reach> apply(const Call& call, Connection& connection, const std::string& module, bool confined);

 private:
  std::mutex mutex_;
  std::map<std::string, Reach> done_;
};

}  // namespace tenon::db
