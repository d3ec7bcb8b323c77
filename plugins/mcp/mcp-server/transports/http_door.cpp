#include "transports/http_door.hpp"

#include "tenon/support/file.hpp"

namespace tenon::mcp {
namespace {

constexpr std::size_t most_sessions = 10'000;

}  // namespace

Result<Pending> HttpDoor::new_anchor() {
  const auto id = std::make_shared<tenon_call>();
  instance_.start({.kind = "service",
                   .name = std::string(anchor_service.name),
                   .on_start = [id](tenon_call started) { *id = started; }},
                  [](const Result<Reply>&) {});
  const std::scoped_lock lock(mutex_);
  if (auto held = fresh_anchors_.extract(*id)) return std::move(held.mapped());
  return fail(Code::unavailable, "the MCP endpoint could not start", "Run `tenon doctor`.");
}

Result<Endpoint*> HttpDoor::endpoint() {
  std::call_once(started_, [this] {
    anchor_ = new_anchor().value_or(nullptr);
    if (!anchor_) return;
    endpoint_.emplace(*anchor_);
    watch_ = anchor_->on_cancel([this] {
      endpoint_->cancel_all();
      anchor_->finish(Result<>());
    });
  });
  if (!endpoint_) return fail(Code::unavailable, "the MCP endpoint could not start", "Run `tenon doctor`.");
  return &*endpoint_;
}

void HttpDoor::hold(const Pending& anchor) {
  if (anchor->info().from != instance_.name())
    return anchor->finish(Error{Code::forbidden, "only the MCP server may call this", "Leave it alone."});
  const std::scoped_lock lock(mutex_);
  fresh_anchors_.emplace(anchor->id(), anchor);
}

void HttpDoor::assign(Rights& rights, std::string client) {
  rights.own_scope = [this, client = std::move(client)](const CallOptions& options) {
    return clients_.enter(client, options);
  };
}

std::pair<std::string, std::shared_ptr<Peer>> HttpDoor::open_session(const Rights& rights) {
  Session session{.principal = rights.principal};
  session.peer->listener = std::make_shared<Listener>();
  std::pair opened(random_token() + random_token(), session.peer);
  std::unique_lock lock(mutex_);
  session.last_used = ++uses_;
  sessions_.emplace(opened.first, std::move(session));
  if (sessions_.size() <= most_sessions) return opened;
  const std::string oldest =
      std::ranges::min_element(sessions_, {}, [](const auto& it) { return it.second.last_used; })->first;
  lock.unlock();
  close_session(oldest);
  return opened;
}

std::shared_ptr<Peer> HttpDoor::find_session(std::string_view id, const Rights& rights) {
  const std::scoped_lock lock(mutex_);
  const auto found = sessions_.find(id);
  if (found == sessions_.end() || found->second.principal != rights.principal) return nullptr;
  found->second.last_used = ++uses_;
  return found->second.peer;
}

void HttpDoor::set_stream(std::string_view id, std::function<void()> hang_up) {
  std::unique_lock lock(mutex_);
  if (const auto found = sessions_.find(id); found != sessions_.end()) found->second.hang_up.swap(hang_up);
  lock.unlock();
  if (hang_up) hang_up();
}

void HttpDoor::close_session(std::string_view id) {
  std::unique_lock lock(mutex_);
  const auto closed = sessions_.extract(std::string(id));
  lock.unlock();
  if (!closed) return;
  endpoint_->drop(*closed.mapped().peer);
  if (closed.mapped().hang_up) closed.mapped().hang_up();
  clients_.close(closed.key());
}

}  // namespace tenon::mcp
