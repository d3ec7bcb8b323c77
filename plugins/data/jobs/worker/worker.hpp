// Claims jobs, runs them, keeps their leases and records how they ended, each on threads of its own.
//
// Quick jobs are claimed ahead, a tenth of a second's worth, and settled together, so that many share a
// commit.
#pragma once

#include <condition_variable>
#include <deque>
#include <list>
#include <stop_token>

#include "catalog.hpp"
#include "worker/announcer.hpp"
#include "worker/queue.hpp"

namespace tenon::jobs {

class Worker {
 public:
  /// `jobs` holds those that it runs, none with an error.
  Worker(Call& call, Queue queue, const Settings& settings, Declarations jobs, bool until_idle);

  /// Until the call is cancelled, and then until the jobs that run have ended or been interrupted.
  Result<> run(Handle subscription);

 private:
  /// A job from its claim to its settlement.
  struct Held {
    Claimed job;
    /// When its lease was last known to be whole.
    Clock::time_point renewed;
    /// Its call, while that runs.
    tenon_call running = 0;
    bool revoked = false;
    bool interrupted = false;
  };
  using Place = std::list<Held>::iterator;
  using Lock = std::unique_lock<std::mutex>;

  Result<> claim_jobs();
  Result<> claim_some(Lock& lock, std::size_t count);
  Result<> tend(Lock& lock);
  std::size_t room() const;
  void give_back();
  void drain();

  void run_jobs(const std::stop_token& stop);
  std::optional<Settlement> run_one(Held& held);
  void end(Place place, std::optional<Settlement> settlement);
  void settle_jobs(const std::stop_token& stop);
  void renew_leases(const std::stop_token& stop);
  void hear_notices(const std::stop_token& stop, Handle subscription);

  std::vector<Ticket> tickets() const;
  /// Says once that the database fails, and once that it works again.
  void note(const Result<>& outcome);

  Call& call_;
  const Queue queue_;
  const Settings settings_;
  const Declarations jobs_;
  const bool until_idle_;
  std::vector<std::string> names_;
  Announcer announcer_{call_.instance()};

  std::mutex mutex_;
  std::condition_variable for_claimer_;
  std::condition_variable_any for_runners_;
  std::condition_variable_any for_settler_;
  std::condition_variable_any for_renewer_;
  std::list<Held> held_;
  std::deque<Place> unstarted_;
  Clock::time_point last_start_;
  Clock::time_point next_tending_;
  std::size_t running_ = 0;
  std::vector<std::pair<Place, Settlement>> unsettled_;
  /// How long a job has lately taken. Nothing is claimed ahead until that is known.
  std::optional<double> usual_seconds_;
  bool may_find_work_ = true;
  bool must_renew_ = false;
  bool stopping_ = false;

  std::mutex noting_;
  std::optional<Error> trouble_;
};

}  // namespace tenon::jobs
