// Serves the `tenon` commands of a sandbox beneath the call that runs it, one thread each.
#pragma once

#include <list>
#include <string>
#include <vector>

#include "tenon/call.hpp"
#include "tenon/support/process.hpp"

namespace tenon::sandbox {

class Connection;

/// Destroying it cancels the verbs that are still running, and waits for them.
class VerbServer {
 public:
  /// `options` make the nested calls the agent's.
  VerbServer(const Link& link, const CallOptions& options);
  VerbServer(const VerbServer&) = delete;
  VerbServer& operator=(const VerbServer&) = delete;
  ~VerbServer();

  void admit(Descriptor client);
  /// Adds an entry for each client, which becomes ready when that client is gone.
  void watch(std::vector<pollfd>& watched) const;
  /// Takes those entries back after a poll, and cancels the verbs of the clients that are gone.
  void tend(std::span<const pollfd> polled);

 private:
  Link link_;
  const CallOptions& options_;
  std::list<Connection> connections_;
};

}  // namespace tenon::sandbox
