#include "worker/guest/script_link.hpp"

#include <sys/epoll.h>
#include <sys/socket.h>

#include "worker/channel.hpp"

namespace tenon::runtime {

ScriptLink::ScriptLink(Descriptor socket, Listener& listener)
    : socket_(std::move(socket)), readiness_(::epoll_create1(EPOLL_CLOEXEC)), listener_(listener) {
  epoll_event none{.events = EPOLLONESHOT};
  ::epoll_ctl(readiness_.get(), EPOLL_CTL_ADD, socket_.get(), &none);
  threads_.post([this] { read_in_background(); });
}

void ScriptLink::tell(Json head, const tenon_payload& payload) {
  const std::string frame =
      scripts::frame_of(std::move(head), detail::from_abi(payload.json), detail::from_abi(payload.bytes));
  const std::scoped_lock lock(sending_);
  // Whoever reads next learns that the script is gone.
  for (std::string_view rest = frame; !rest.empty();) {
    const auto count = TEMP_FAILURE_RETRY(::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL));
    rest.remove_prefix(count < 0 ? rest.size() : static_cast<std::size_t>(count));
  }
}

std::optional<ScriptLink::Message> ScriptLink::ask_for_call(tenon_call call, Json head,
                                                            const tenon_payload& payload,
                                                            const std::function<void()>& sent) {
  std::unique_lock lock(mutex_);
  const auto self = waiters_.emplace(waiters_.end(), ++last_id_, call);
  head["id"] = self->id;
  let_background_read(false);
  lock.unlock();
  tell(std::move(head), payload);
  sent();
  lock.lock();
  while (self->request || !self->over) {
    if (const auto request = std::exchange(self->request, std::nullopt)) {
      self->busy = true;
      hand_on();
      lock.unlock();
      listener_.serve(*request);
      lock.lock();
      self->busy = false;
    } else if (reading_) {
      self->woken.wait(lock);
    } else {
      read_some(lock, true);
    }
  }
  auto reply = std::move(self->reply);
  waiters_.erase(self);
  hand_on();
  return reply;
}

void ScriptLink::read_some(std::unique_lock<std::mutex>& lock, bool wait) {
  reading_ = true;
  let_background_read(false);
  lock.unlock();
  std::array<char, 65536> buffer;
  if (wait) linger_for_reply(socket_.get());
  const auto count =
      TEMP_FAILURE_RETRY(::recv(socket_.get(), buffer.data(), buffer.size(), wait ? 0 : MSG_DONTWAIT));
  if (count == 0 || (count < 0 && errno != EAGAIN)) listener_.end({});
  frames_.feed({buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))});
  std::vector<Message> whole;
  while (true) {
    auto next = frames_.next();
    if (!next) listener_.end(next.error().message);
    if (!*next) break;
    if ((*next)->op() == "reply" || !listener_.glance_at(**next)) whole.push_back(std::move(**next));
  }
  lock.lock();
  reading_ = false;
  for (Message& message : whole) route(std::move(message));
}

void ScriptLink::route(Message message) {
  if (message.op() == "reply") return route_reply(std::move(message));
  const tenon_call call = message.number("call");
  const auto own =
      std::ranges::find_if(waiters_, [&](const Waiter& it) { return call != 0 && it.call == call; });
  if (message.op() == "defer") {
    if (own == waiters_.end() || std::exchange(own->over, true)) return;
    deferred_.emplace(own->id, call);
  } else if (own != waiters_.end() && own->is_idle()) {
    own->request = std::move(message);
  } else {
    return threads_.post([this, message = std::move(message)] { listener_.serve(message); });
  }
  own->woken.notify_one();
}

void ScriptLink::route_reply(Message reply) {
  const std::uint64_t id = reply.number("id");
  tenon_call call = 0;
  if (const auto later = deferred_.extract(id)) {
    call = later.mapped();
  } else {
    const auto waiter = std::ranges::find(waiters_, id, &Waiter::id);
    if (waiter == waiters_.end() || waiter->over) return;
    // What it serves may end only with its call.
    if (!waiter->is_idle()) call = waiter->call;
    waiter->over = true;
    waiter->woken.notify_one();
    if (call == 0) return void(waiter->reply = std::move(reply));
  }
  threads_.post([this, call, reply = std::move(reply)] { listener_.finish(call, reply); });
}

void ScriptLink::hand_on() {
  if (reading_) return;
  const auto next = std::ranges::find_if(waiters_, &Waiter::is_idle);
  next != waiters_.end() ? next->woken.notify_one() : let_background_read(true);
}

void ScriptLink::let_background_read(bool wanted) {
  if (std::exchange(background_reads_, wanted) == wanted) return;
  epoll_event interest{.events = EPOLLONESHOT | (wanted ? EPOLLIN : 0U)};
  ::epoll_ctl(readiness_.get(), EPOLL_CTL_MOD, socket_.get(), &interest);
}

void ScriptLink::read_in_background() {
  while (true) {
    if (epoll_event ready{}; ::epoll_wait(readiness_.get(), &ready, 1, -1) <= 0) continue;
    std::unique_lock lock(mutex_);
    let_background_read(false);
    if (!reading_) read_some(lock, false);
    hand_on();
  }
}

}  // namespace tenon::runtime
