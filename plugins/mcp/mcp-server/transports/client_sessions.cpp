#include "transports/client_sessions.hpp"

#include "methods/resource_sources.hpp"
#include "tenon/contracts/workspace.hpp"

namespace tenon::mcp {
namespace {

/// Each may hold a sandbox, with its processes and descriptors.
constexpr std::size_t most_workspace_sessions = 64;

}  // namespace

struct ClientSessions::Session {
  ~Session() {
    if (anchor) anchor->finish(Result<>());
  }

  /// The mutex of all sessions guards it.
  std::uint64_t last_used = 0;
  /// Guards the rest.
  std::mutex opening;
  Pending anchor;
  CancelWatch shutdown;
  /// Empty without the workspace.
  Json context = Json::object();
};

std::shared_ptr<ClientSessions::Session> ClientSessions::find_or_add(const std::string& client) {
  std::vector<std::shared_ptr<Session>>
      ending;  // Outlives the lock, since ending one runs other modules' code.
  const std::scoped_lock lock(mutex_);
  auto& place = sessions_[client];
  if (!place) place = std::make_shared<Session>();
  auto session = place;
  session->last_used = ++uses_;
  while (sessions_.size() > most_workspace_sessions) {
    const auto oldest = std::ranges::min_element(sessions_, {}, [](const auto& it) {
      return std::pair(it.second.use_count() > 1, it.second->last_used);
    });
    if (oldest->second.use_count() > 1) break;
    ending.push_back(std::move(sessions_.extract(oldest).mapped()));
  }
  return session;
}

Result<> ClientSessions::open(Session& session, const CallOptions& options) const {
  TENON_TRY(anchor, new_anchor_());
  auto context = has_workspace(*anchor).and_then([&](bool present) -> Result<Json> {
    if (!present) return Json::object();
    return anchor->use(workspace::open, {.track = false}, options).map(&workspace::Opened::context);
  });
  if (!context) {
    anchor->finish(Result<>());
    return fail(context.error());
  }
  session.context = std::move(*context);
  session.anchor = anchor;
  session.shutdown = anchor->on_cancel([call = anchor.get()] { call->finish(Result<>()); });
  return {};
}

Result<Scope> ClientSessions::enter(const std::string& client, CallOptions options) {
  const auto session = find_or_add(client);
  const std::scoped_lock lock(session->opening);
  if (!session->anchor) TENON_CHECK(open(*session, options));
  if (!options.context) options.context = Json::object();
  options.context->update(session->context);
  return Scope{Link(session->anchor->abi(), session->anchor->id()), std::move(options), session};
}

void ClientSessions::close(const std::string& client) {
  std::unique_lock lock(mutex_);
  const auto closed = sessions_.extract(client);
  lock.unlock();
}

}  // namespace tenon::mcp
