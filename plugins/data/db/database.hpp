// The database of one instance, and a pool of connections to it.
#pragma once

#include <condition_variable>
#include <mutex>

#include "connection.hpp"

namespace tenon::db {

struct Settings {
  std::string url;
  std::size_t pool_size = 16;
  double busy_seconds = 10;
  static constexpr auto fields = tenon::fields(field("url", &Settings::url).defaulted(),
                                               field("poolSize", &Settings::pool_size).defaulted(),
                                               field("busySeconds", &Settings::busy_seconds).defaulted());

  std::chrono::milliseconds patience() const {
    return std::chrono::milliseconds(static_cast<std::int64_t>(busy_seconds * 1000));
  }
};

enum class Use : std::uint8_t {
  batch,
  /// These leave a quarter of the pool to batches, which the calls beneath them may need.
  transaction,
};

/// Where the database is when no URL names one.
std::string default_file(const Instance& instance);

/// Safe to use from any thread. It touches the database only once a connection is wanted.
class Database {
 public:
  Database(std::unique_ptr<Driver> driver, Settings settings)
      : driver_(std::move(driver)), settings_(std::move(settings)) {}
  static Result<> add_to(Instance& instance);

  /// When the last copy goes, its transaction is rolled back and it returns to the pool.
  Result<std::shared_ptr<Connection>> connect(const Call& call, Use use = Use::batch);
  /// One that is no part of the pool.
  Result<std::unique_ptr<Connection>> open(const Call* call);
  /// To open SQLite's file would create it.
  bool exists() const {
    return driver_->dialect() != Dialect::sqlite || ::access(driver_->name().c_str(), F_OK) == 0;
  }
  const Driver& driver() const { return *driver_; }
  const Settings& settings() const { return settings_; }

 private:
  struct Idle {
    std::unique_ptr<Connection> connection;
    std::chrono::steady_clock::time_point since;
  };

  /// Null where the caller is to open one.
  Result<std::unique_ptr<Connection>> reserve(const Call& call, Use use);
  void release(std::unique_ptr<Connection> connection, Use use);

  const std::unique_ptr<Driver> driver_;
  const Settings settings_;
  std::mutex readying_;
  bool ready_ = false;
  std::mutex mutex_;
  std::condition_variable returned_;
  /// The last to come back is lent first.
  std::vector<Idle> idle_;
  std::size_t lent_ = 0;
  std::size_t transactions_ = 0;
};

}  // namespace tenon::db
