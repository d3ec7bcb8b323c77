#include "redirect.hpp"

#include "tenon/contracts/server.hpp"
#include "tenon/support/file.hpp"

namespace tenon::oauth {
namespace {

constexpr std::chrono::minutes login_time{5};

/// By their states.
struct OpenRedirects {
  std::mutex mutex;
  std::map<std::string, Redirect*, std::less<>> waiting;
};

Result<Reply> take_redirect(const server::Request& request, Call& call) {
  auto& open = call.state<OpenRedirects>();
  const std::scoped_lock lock(open.mutex);
  const auto found = open.waiting.find(request.queried("state"));
  if (found == open.waiting.end())
    return fail(Code::forbidden, "no login waits for this answer", "Start the login again.");
  open.waiting.extract(found).mapped()->arrive(request.query);
  return server::reply({200, {{"content-type", "text/plain; charset=utf-8"}, {"cache-control", "no-store"}}},
                       "Tenon has the answer. You can close this page.\n");
}

}  // namespace

void add_redirect_route(Module& module) {
  module.state<OpenRedirects>();
  server::route(module, "GET /callback",
                {.description = "Where a login ends", .open = true, .unlisted = true}, take_redirect);
}

Redirect::Redirect(Call& call) : call_(call), state_(random_token() + random_token()) {
  auto& open = call_.state<OpenRedirects>();
  const std::scoped_lock lock(open.mutex);
  open.waiting[state_] = this;
}

Redirect::~Redirect() {
  call_.cancel(listening_);
  auto& open = call_.state<OpenRedirects>();
  const std::scoped_lock lock(open.mutex);
  open.waiting.erase(state_);
}

Result<std::unique_ptr<Redirect>> Redirect::open(Call& call, std::uint16_t port) {
  std::unique_ptr<Redirect> made(new Redirect(call));
  made->thread_ = std::jthread([self = made.get(), port] { self->listen(port); });
  std::unique_lock lock(made->mutex_);
  made->changed_.wait(lock, [&] { return made->port_ != 0 || made->ended_; });
  if (made->ended_) return fail(*made->ended_);
  return made;
}

void Redirect::listen(std::uint16_t port) {
  const server::Listening wanted{concat("127.0.0.1:", port), {std::string(call_.instance().name())}, true};
  Request request{.kind = "service", .name = std::string(server::listen.name), .input = encode(wanted)};
  request.on_start = [this](tenon_call started) { listening_ = started; };
  request.on_event = [this](const Json& event, std::string_view /*bytes*/) {
    const std::scoped_lock lock(mutex_);
    if (const auto address = url::parse(text_of(event, "url"))) port_ = address->port.value_or(0);
    changed_.notify_all();
  };
  const auto outcome = call_.call(std::move(request));
  const std::scoped_lock lock(mutex_);
  ended_ = outcome ? Error{Code::cancelled, "the login was cancelled"} : outcome.error();
  changed_.notify_all();
}

void Redirect::arrive(url::Query query) {
  const std::scoped_lock lock(mutex_);
  arrived_ = std::move(query);
  changed_.notify_all();
}

Result<url::Query> Redirect::await() {
  std::unique_lock lock(mutex_);
  if (!changed_.wait_for(lock, login_time, [this] { return arrived_ || ended_; }))
    return fail(Code::timeout, "no browser came back within five minutes",
                "Log in again, with a browser on this machine.");
  if (arrived_) return std::move(*arrived_);
  TENON_CHECK(call_.proceed());
  return fail(*ended_);
}

}  // namespace tenon::oauth
