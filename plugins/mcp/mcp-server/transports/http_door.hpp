// What the requests over HTTP share: one endpoint, and the sessions of legacy clients.
#pragma once

#include "protocol/endpoint.hpp"
#include "transports/client_sessions.hpp"

namespace tenon::mcp {

/// A paused job outlives the HTTP request that started it, so jobs cannot run beneath their routes' calls.
/// They run beneath this call, which the module makes to itself and which lasts until the host shuts down.
/// Each client's workspace session has one more.
inline constexpr Service<Nothing, void> anchor_service{"mcp-server.anchor", "For this module's own use"};

class HttpDoor {
 public:
  struct Session {
    std::shared_ptr<Peer> peer = std::make_shared<Peer>();
    std::string principal;
    std::uint64_t last_used = 0;
    /// Ends the stream that a GET has opened.
    std::function<void()> hang_up;
  };

  explicit HttpDoor(Instance& instance) : instance_(instance) {}

  Result<Endpoint*> endpoint();
  /// The handler of anchor_service.
  void hold(const Pending& anchor);
  /// Has the calls that are made with `rights` run in the workspace session of `client`.
  void assign(Rights& rights, std::string client);

  /// Gives its id. Clients seldom end their sessions, so the one that has rested longest makes room.
  std::pair<std::string, std::shared_ptr<Peer>> open_session(const Rights& rights);
  /// Null unless it is this caller's.
  std::shared_ptr<Peer> find_session(std::string_view id, const Rights& rights);
  /// Ends the session's earlier stream.
  void set_stream(std::string_view id, std::function<void()> hang_up);
  void close_session(std::string_view id);

 private:
  Result<Pending> new_anchor();

  Instance& instance_;
  ClientSessions clients_{[this] { return new_anchor(); }};
  std::once_flag started_;
  Pending anchor_;
  std::optional<Endpoint> endpoint_;
  CancelWatch watch_;

  std::mutex mutex_;
  /// On their way from hold() to new_anchor().
  std::map<tenon_call, Pending> fresh_anchors_;
  std::uint64_t uses_ = 0;
  std::map<std::string, Session, std::less<>> sessions_;
};

}  // namespace tenon::mcp
