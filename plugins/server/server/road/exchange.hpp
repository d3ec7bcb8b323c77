// One request, from its head to the end of its route's call. It knows nothing of sockets.
#pragma once

#include "road/intake.hpp"
#include "road/outbox.hpp"
#include "road/site.hpp"

namespace tenon::server {

/// The event loop calls its functions, and none of them blocks. What they lead to appears in `outbox`.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(Site& site, std::function<void()> wake) : outbox(std::move(wake)), site_(site) {}

  /// The checks that need no module. It gives an answer, or else the request has a route.
  std::optional<Answer> screen(Request request, std::string_view own_address);
  std::uint64_t body_limit() const;
  /// Signs the caller in, so that a stranger's large body is never read.
  void admit();
  /// Signs the caller in unless that is done, and calls the middleware and the route.
  void respond(std::string body);
  void cancel();

  /// Whether a call may still be running for it.
  bool is_running() const { return running_; }
  /// The route's name, or empty.
  const std::string& route() const;
  /// Those of the provenance check and of the middleware. Read them only once the response has begun.
  const Texts& added_headers() const { return added_headers_; }

  Outbox outbox;
  /// Set by screen() where the route streams its body. `outbox` says `admitted` for each piece that it wants.
  std::unique_ptr<Intake> intake;

 private:
  ThreadPool& pool() const;
  // These run on the handlers' threads.
  Result<std::optional<Identity>> identify();
  std::optional<Answer> sign_in();
  Result<std::optional<Answer>> pass_middleware();
  void call_route(std::string_view body);
  void take_event(const Json& event, std::string_view bytes);
  void conclude(Result<Reply> outcome);
  Result<Response> head_in(const Json& json) const;
  tenon::Request call_to(std::string_view kind, const Station& station);

  Site& site_;
  /// As they were when the request came.
  std::shared_ptr<const Stations> stations_;
  const Endpoint* endpoint_ = nullptr;
  Request request_;
  std::vector<std::string> segments_;
  Texts added_headers_;
  CallOptions options_{.caller = Narrowing{.audience = Audience::agent, .transport = "http"}};
  bool signed_in_ = false;
  std::atomic<bool> running_ = false;
  std::atomic<bool> cancelled_ = false;
  std::atomic<tenon_call> current_call_ = 0;
  std::atomic<std::thread::id> handler_thread_;
};

}  // namespace tenon::server
