// A client, and one of its requests until that is answered.
#pragma once

#include <atomic>

#include "common/mcp_wire.hpp"
#include "protocol/rights.hpp"

namespace tenon::mcp {

class Exchange;
struct Listener;

/// What a client says of itself: once in a handshake, or with each modern request.
struct Terms {
  std::string revision;
  Json capabilities;
  std::string log_level;  ///< Empty for no log.

  bool is_modern() const { return revision == modern_revision; }
};

/// One end of stdio, one HTTP session, or one modern HTTP request.
struct Peer {
  std::mutex mutex;
  Terms handshake;
  /// By their ids.
  std::map<Json, std::weak_ptr<Exchange>> open;
  /// Those who wait for the response to a request of ours.
  std::map<Json, std::function<void(rpc::Outcome)>> awaited;
  std::int64_t last_id = 0;
  /// A legacy client's notifications that belong to no request.
  std::shared_ptr<Listener> listener;
};

/// Where a request's messages go.
struct Outlet {
  std::function<void(const Json& message)> send;
  /// Runs once, and last. A cancelled request's response is null.
  std::function<void(Json response)> finish;
};

/// Any thread may use it. It is silent once it has finished or is cancelled.
class Exchange {
 public:
  Exchange(std::shared_ptr<Peer> from, std::shared_ptr<const Rights> as, rpc::Message asked, Outlet outlet)
      : peer(std::move(from)), rights(std::move(as)), request(std::move(asked)), outlet_(std::move(outlet)) {}

  const Json& param(std::string_view name) const { return member(request.params, name); }
  const Json& meta(std::string_view name) const { return member(param("_meta"), name); }

  void send(const Json& message) const;
  void finish(rpc::Outcome outcome);
  void cancel();
  /// Runs `stop` at the cancellation, or now if that is past.
  void on_cancel(std::function<void()> stop);

  const std::shared_ptr<Peer> peer;
  const std::shared_ptr<const Rights> rights;
  const rpc::Message request;
  Terms terms;

 private:
  bool end();

  Outlet outlet_;
  std::atomic<bool> ended_ = false;
  std::mutex mutex_;
  bool cancelled_ = false;
  std::function<void()> stop_;
};

Json server_identity();

/// An error where MCP has no room for a tool's failure.
tl::unexpected<rpc::Fault> as_fault(const Error& error);

}  // namespace tenon::mcp

/// TENON_TRY in a function that gives an rpc::Outcome.
#define TENON_TRY_RPC(name, ...)                                            \
  auto name##_result = (__VA_ARGS__);                                       \
  if (!name##_result) return ::tenon::mcp::as_fault(name##_result.error()); \
  auto& name = *name##_result  // NOLINT(bugprone-macro-parentheses): `name` is being declared
