// The hosts that a person has approved for a thread, or for the session of an MCP client or a shell.
#pragma once

#include <condition_variable>
#include <mutex>
#include <set>

#include "tenon/call.hpp"

namespace tenon::fetching {

class ApprovedHosts {
 public:
  bool holds(const std::string& host, const Call& call);

  /// Asks about the host, and keeps a yes. A thread's calls that run side by side get one question for it.
  Result<> obtain(const std::string& host, const std::string& url, const Call& call);

 private:
  Result<> wait_for_turn(const std::string& key, const Call& call);

  std::mutex mutex_;
  std::condition_variable answered_;
  /// A session ends with the process at the latest. A thread outlives it, so its hosts are in a file.
  std::set<std::string> of_sessions_;
  std::set<std::string> being_asked_;
};

}  // namespace tenon::fetching
