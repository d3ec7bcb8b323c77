// Sorts what a server sends to the requests that wait for it.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>

#include "common/json_rpc.hpp"

namespace tenon::mcp {

using Clock = std::chrono::steady_clock;

/// Any thread may use it.
class Inbox {
 public:
  /// Gives the id for a request.
  std::int64_t open();
  /// Gives the server's requests that were left for it.
  std::deque<rpc::Message> close(std::int64_t id);

  /// `about` is the request on whose stream it came, if any. Gives back a request that nobody is there for.
  std::optional<rpc::Message> deliver(rpc::Message message, std::int64_t about = 0);
  void fail_one(std::int64_t id, Error error);
  /// Also those that are opened later.
  void fail_all(const Error& error);
  bool is_broken();
  /// Whether the server has said so since this was last asked.
  bool tools_changed();

  /// The next message for that request. At `until` the error is `timeout`.
  Result<rpc::Message> next(std::int64_t id, Clock::time_point until);

 private:
  struct Slot {
    std::deque<rpc::Message> messages;
    std::optional<Error> failure;
  };

  std::mutex mutex_;
  std::condition_variable changed_;
  std::int64_t last_id_ = 0;
  std::map<std::int64_t, Slot> slots_;
  std::optional<Error> failure_;
  bool tools_changed_ = false;
};

}  // namespace tenon::mcp
