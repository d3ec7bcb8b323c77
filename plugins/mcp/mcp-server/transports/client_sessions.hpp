// A workspace session for each client over HTTP, so that none sees another's shell or /tmp.
#pragma once

#include <map>

#include "protocol/rights.hpp"
#include "tenon/handler.hpp"

namespace tenon::mcp {

/// Any thread may use it.
class ClientSessions {
 public:
  /// A session ends with the call that opened it, and only calls beneath that one reach it. `new_anchor`
  /// starts such a call.
  explicit ClientSessions(std::function<Result<Pending>()> new_anchor) : new_anchor_(std::move(new_anchor)) {}

  /// Opens the client's session if it has none. Idle ones make room, the one that has rested longest first.
  Result<Scope> enter(const std::string& client, CallOptions options);
  /// It ends once its calls have.
  void close(const std::string& client);

 private:
  struct Session;

  std::shared_ptr<Session> find_or_add(const std::string& client);
  Result<> open(Session& session, const CallOptions& options) const;

  std::function<Result<Pending>()> new_anchor_;
  std::mutex mutex_;
  std::uint64_t uses_ = 0;
  std::map<std::string, std::shared_ptr<Session>> sessions_;
};

}  // namespace tenon::mcp
