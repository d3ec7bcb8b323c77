// Records a run's events. Each is in the database before it changes the state, and before anyone sees it.
#pragma once

#include <mutex>

#include "journal/claim.hpp"
#include "journal/state.hpp"
#include "tenon/contracts/db.hpp"

namespace tenon::agent {

struct Recording {
  /// On the disk, and not only safe from a kill.
  bool durable = false;
  /// In the same transaction.
  std::vector<db::Statement> beside;
};

/// Safe to use from any thread.
class Journal {
 public:
  /// `call` gets the events.
  Journal(const Call& call, db::Lease& claim, std::string run, State state);

  /// Keys are hidden in the event. It works also after the call is cancelled.
  Result<> record(Json event, Recording how = {});
  /// An event that is only shown.
  void show(Json event) const;

  /// Not while other threads record.
  const State& state() const { return state_; }
  /// For those times.
  template <class Read>
  auto peek(Read read) const {
    const std::scoped_lock lock(mutex_);
    return read(state_);
  }
  const std::string& run() const { return run_; }
  db::Lease& claim() const { return claim_; }

 private:
  const Call& call_;
  db::Lease& claim_;
  const std::string run_;
  std::vector<Json> listeners_;
  mutable std::mutex mutex_;
  State state_;
};

db::Statement set_status(const std::string& run, Status status);

}  // namespace tenon::agent
