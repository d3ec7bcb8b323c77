// Takes entries to the sinks, by way of the spool.
#pragma once

#include <condition_variable>
#include <thread>

#include "spool.hpp"
#include "tenon/contracts/audit.hpp"

namespace tenon::audit {

class Courier {
 public:
  explicit Courier(Instance& instance);

  /// `last` says that the process is about to end.
  Result<> send(const Entry& entry, const Call& call, bool last);
  /// All that waits for this database, from any process of this user's.
  Result<> deliver(const Link& link) const { return deliver_from(spool_, link); }
  /// Delivers what waited for the default database, once that has been copied into this one.
  Result<> adopt_default(const Link& link) const;

 private:
  static Result<> deliver_from(const Spool& spool, const Link& link);
  void deliver_in_rounds(const std::stop_token& stop);

  const Instance& instance_;
  /// Settings name the database, so other machines may read it.
  const bool shared_;
  const Spool spool_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool waiting_ = false;
  std::jthread thread_;
};

}  // namespace tenon::audit
