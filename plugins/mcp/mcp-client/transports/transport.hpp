// What carries messages to a server. Its answers go to an Inbox.
//
// An error's message goes on from the server's name: "exited with status 1".
#pragma once

#include "common/mcp_settings.hpp"
#include "common/mcp_wire.hpp"
#include "connection/inbox.hpp"
#include "tenon/support/encoding.hpp"
#include "transports/child.hpp"

namespace tenon::mcp {

/// The code of a Fault that stands for an HTTP status without a JSON-RPC error.
inline constexpr int refused_over_http = 1;
/// The server has forgotten the session, and so has done nothing.
inline constexpr int session_lost = 2;

struct Parcel {
  Json message;
  /// The call that it is sent for.
  Link link;
  Clock::time_point until;
  /// Empty before the handshake.
  std::string revision;
  Mirrors mirrors;
};

class Transport {
 public:
  /// Destroying it stops the wait for a response.
  using Underway = std::shared_ptr<void>;

  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  virtual Result<Underway> send(Parcel parcel) = 0;
  /// Makes room for what a legacy server sends apart from any response.
  virtual void listen() {}
  /// Whatever may explain a silence, such as "; it printed: ...".
  virtual std::string symptoms() { return {}; }
};

Result<std::unique_ptr<Transport>> start_program(const Link& log, const std::string& name, const Spawn& spawn,
                                                 Inbox& inbox);
/// The transport of 2024: one stream of events, and a POST for each message.
Result<std::unique_ptr<Transport>> reach_sse(const Instance& instance, const std::string& name,
                                             const ServerEntry& entry, Inbox& inbox);
Result<std::unique_ptr<Transport>> reach_url(const Instance& instance, const std::string& name,
                                             const ServerEntry& entry, Inbox& inbox);

/// For a request that came while no call was running.
inline Json unattended_response(const rpc::Message& request) {
  if (request.method == "ping") return rpc::response(request.id, Json::object());
  return rpc::response(request.id,
                       rpc::refuse(rpc::method_not_found, "only a ping is answered outside a call"));
}

/// A server's words, fit for one line of ours.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t most = 600;
  text = trim(text);
  return join(split(printable(utf8_prefix(text, most)), '\n'), " | ") + (text.size() > most ? "..." : "");
}

}  // namespace tenon::mcp
