// The open event streams of runs. One thread serves them all, and reads each run's journal once a round.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "tenon/contracts/agent.hpp"

namespace tenon::api {

struct Follower {
  Pending call;
  /// The `seq` of the last recorded event that it has.
  std::uint64_t seen = 0;

  /// Sends a recorded event that it lacks, or one that is not recorded.
  void offer(std::uint64_t seq, std::string_view text);
};

/// As a server-sent event, whose id is its `seq`.
std::string run_event_text(const Json& event);
std::uint64_t seq_of(const Json& event);
/// Whether more events are to be expected.
bool goes_on(agent::Status status);

class Feeds {
 public:
  explicit Feeds(Instance& instance) : instance_(instance) {}

  /// Its call is finished when the run is over.
  void follow(const std::string& run, Follower follower);
  /// For a run of this module's: its followers need not wait for a round, and get the deltas too.
  void publish(const Json& event);

 private:
  void tend(const std::stop_token& stop);
  void catch_up(const std::string& run);

  Instance& instance_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::string, std::vector<Follower>, std::less<>> runs_;
  bool hurry_ = false;
  std::jthread thread_;
};

}  // namespace tenon::api
