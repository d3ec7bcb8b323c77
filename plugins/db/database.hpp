// The database of one instance: its file, and a pool of connections to it.
#pragma once

#include <mutex>

#include "connection.hpp"

namespace tenon::db {

/// Safe to use from any thread. It touches the file only once a connection is wanted.
class Database {
 public:
  explicit Database(std::string path) : path_(std::move(path)) {}
  static Result<> add_to(Instance& instance);

  /// When the last copy goes, its transaction is rolled back and it returns to the pool.
  Result<std::shared_ptr<Connection>> connect(const Call& call);
  const std::string& path() const { return path_; }

 private:
  Result<> make_ready(Connection& connection) const;

  const std::string path_;
  std::mutex mutex_;
  bool ready_ = false;
  std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace tenon::db
