#include "worker/peer.hpp"

#include <cstring>
#include <thread>

#include "common/descriptor_passing.hpp"
#include "tenon/request.hpp"
#include "tenon/support/process.hpp"

namespace tenon::runtime {
namespace {

constexpr std::size_t most_idle_channels = 16;
constexpr std::size_t most_served_channels = 256;

/// A request that this thread is serving. They nest, also across workers.
struct Serving {
  const Peer* peer;
  int channel;
  const Serving* outer;
};
thread_local const Serving* innermost_serving = nullptr;

void set_tick(int socket, std::chrono::milliseconds tick) {
  const timeval timeout{tick.count() / 1000, tick.count() % 1000 * 1000};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    ::setsockopt(socket, SOL_SOCKET, option, &timeout, sizeof timeout);
}

/// An outcome that is too large becomes an error.
Packet fitted(Packet outcome) {
  if (outcome.fits()) return outcome;
  outcome.status = TENON_ERROR;
  outcome.json = oversize_error;
  outcome.bytes = {};
  return outcome;
}

}  // namespace

Result<SocketPair> SocketPair::make(int type, std::chrono::milliseconds tick) {
  TENON_TRY(ends, make_sockets(type));
  if (tick.count() != 0) set_tick(ends[0].get(), tick);
  return SocketPair{std::move(ends[0]), std::move(ends[1])};
}

tenon_sink Answer::sink() {
  return {sizeof(tenon_sink), this, [](void* context, tenon_status given, const tenon_payload* payload) {
            auto& self = *static_cast<Answer*>(context);
            const Packet outcome = Packet().carry(payload);
            self.marks |= mark::outcome;
            self.status = given;
            self.json = outcome.json;
            self.bytes = outcome.bytes;
          }};
}

Packet Answer::packet() const {
  return {.marks = marks, .status = status, .number = number, .json = json, .bytes = bytes};
}

Peer::Asked Peer::ask(const Packet& request, Received& reply, Patience* patience) {
  const bool is_outcome = request.op == Op::finish || request.op == Op::sink_finish;
  if (!is_outcome && !request.fits()) {
    on_break("sent or was sent more than 256 MiB at once");
    return Asked::broken;
  }
  const Serving* serving = innermost_serving;
  while (serving != nullptr && serving->peer != this) serving = serving->outer;
  auto own = serving != nullptr ? Descriptor() : take_channel();
  if (!own) {
    on_break(own.error().message);
    return Asked::not_delivered;
  }
  const int channel = serving != nullptr ? serving->channel : own->get();
  keep_order();
  const bool delivered = send_packet(channel, fitted(request), patience);
  if (!delivered || !await_reply(channel, reply, patience)) {
    on_break({});
    return delivered ? Asked::broken : Asked::not_delivered;
  }
  keep_order();
  if (*own) add_idle(std::move(*own));
  return Asked::answered;
}

bool Peer::await_reply(int channel, Received& reply, Patience* patience) {
  linger_for_reply(channel);
  while (reply.read(channel, patience)) {
    if (reply.op == Op::reply) return true;
    if (!answer(channel, reply, patience) || (patience != nullptr && !patience->lasts())) break;
  }
  return false;
}

bool Peer::answer(int channel, const Packet& request, Patience* patience) {
  const Serving serving{this, channel, innermost_serving};
  innermost_serving = &serving;
  Answer given;
  keep_order();
  const bool served = serve(request, given);
  keep_order();
  innermost_serving = serving.outer;
  return served && send_packet(channel, fitted(given.packet()), patience);
}

Result<Descriptor> Peer::take_channel() {
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    Descriptor channel = std::move(idle_.back());
    idle_.pop_back();
    return channel;
  }
  auto pair = SocketPair::make(SOCK_STREAM, tick_);
  if (!pair) return fail(pair.error().code, concat("could not be reached: ", pair.error().message));
  if (!send_notice({Notice::channel}, pair->far.get())) return fail(Code::unavailable, "");
  return std::move(pair->near);
}

void Peer::add_idle(Descriptor channel) {
  const std::scoped_lock lock(mutex_);
  if (idle_.size() < most_idle_channels) idle_.push_back(std::move(channel));
}

bool Peer::send_notice(const Notice& notice, int attached) {
  Notice sent = notice;
  return send_with_descriptor(control_.get(), {&sent, sizeof sent}, attached) == sizeof sent;
}

bool Peer::take_notice() {
  Notice notice;
  Descriptor attached;
  if (receive_with_descriptor(control_.get(), {&notice, sizeof notice}, attached) != sizeof notice)
    return false;
  if (notice.kind != Notice::channel) on_notice(notice);
  if (notice.kind == Notice::channel && attached) serve_on_thread(std::move(attached));
  return true;
}

void Peer::serve_on_thread(Descriptor channel) {
  std::unique_lock lock(mutex_);
  const bool room = served_.size() < most_served_channels;
  if (room) served_.insert(channel.get());
  lock.unlock();
  if (!room) return on_break(concat("has more than ", most_served_channels, " threads in calls at once"));
  if (tick_.count() != 0) set_tick(channel.get(), tick_);
  spawn([this, kept = std::make_shared<Descriptor>(std::move(channel))] {
    Received request;
    while (request.read(kept->get(), nullptr) && answer(kept->get(), request, nullptr)) continue;
    const std::scoped_lock ending(mutex_);
    served_.erase(kept->get());
  });
}

void Peer::spawn(std::function<void()> work) {
  const std::scoped_lock lock(mutex_);
  std::thread([self = shared_from_this(), work = std::move(work)]() mutable {
    std::exchange(work, nullptr)();
    const std::scoped_lock ending(self->mutex_);
    --self->threads_;
    self->thread_ended_.notify_all();
  }).detach();
  ++threads_;
}

void Peer::close_served() {
  const std::scoped_lock lock(mutex_);
  for (const int channel : served_) ::shutdown(channel, SHUT_RDWR);
}

bool Peer::wait_for_threads(std::chrono::milliseconds most) {
  std::unique_lock lock(mutex_);
  return thread_ended_.wait_for(lock, most, [this] { return threads_ == 0; });
}

}  // namespace tenon::runtime
