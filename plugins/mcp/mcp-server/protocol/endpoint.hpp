// MCP, whatever carries it: takes a client's messages, and has each request answered.
#pragma once

#include "common/thread_pool.hpp"
#include "protocol/job.hpp"
#include "protocol/listeners.hpp"

namespace tenon::mcp {

class Endpoint {
 public:
  /// All that it calls runs beneath `link`.
  explicit Endpoint(const Link& link) : catalogs(link), listeners(link, catalogs), link_(link) {}
  ~Endpoint() { cancel_all(); }

  /// A notification or a response.
  static void take(Peer& peer, rpc::Message message);
  /// Never blocks. Gives the work that is left, if any, for one of `workers`.
  std::function<void()> take(const std::shared_ptr<Exchange>& exchange);
  /// The client is gone.
  void drop(Peer& peer);
  void cancel_all() { jobs_.cancel_all(); }

  Catalogs catalogs;
  Listeners listeners;

 private:
  Link link_;
  Jobs jobs_;

 public:
  ThreadPool workers{{.most_threads = most_request_threads}};  // Last, since its threads use the rest.
};

/// Whether a request is of the kind that needs no handshake, well formed or not.
bool claims_modern(const rpc::Message& request);

}  // namespace tenon::mcp
