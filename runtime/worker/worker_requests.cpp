// What a worker asks of the host. Each request goes through the same table as in the host's own process.

#include "tenon/request.hpp"
#include "worker/worker.hpp"

namespace tenon::runtime {

/// Carries the callbacks of a nested call to the worker. It deletes itself when the call ends.
struct Worker::Nested {
  std::shared_ptr<Worker> worker;
  std::uint64_t token = 0;
  tenon_call parent = 0;
  bool wants_start = false;
  tenon_call id = 0;

  static Nested& at(void* context) { return *static_cast<Nested*>(context); }

  void tell(Packet packet) const {
    packet.subject = token;
    Received reply;
    worker->ask_in_time(packet, reply);
  }

  /// For what may wait for a person or for more input.
  bool wait_for(Packet packet, Received& reply) const {
    struct WhileAlive final : Patience {
      const Worker* worker = nullptr;
      bool lasts() override { return worker->alive(); }
    } patience;
    patience.worker = worker.get();
    packet.subject = token;
    return worker->alive() && worker->ask(packet, reply, &patience) == Asked::answered;
  }

  static void started(void* context, tenon_call call) {
    Nested& self = at(context);
    self.id = call;
    if (const std::scoped_lock lock(self.worker->mutex_); self.parent == 0)
      self.worker->own_calls_.insert(call);
    if (self.wants_start) self.tell({.op = Op::sink_started, .number = call});
  }
  static void event(void* context, const tenon_payload* payload) {
    at(context).tell(Packet{.op = Op::sink_event}.carry(payload));
  }
  static int answer(void* context, const tenon_payload* question, const tenon_sink* out) {
    Received reply;
    if (!at(context).wait_for(Packet{.op = Op::sink_answer}.carry(question), reply) || reply.number == 0)
      return 0;
    const tenon_payload payload = reply.payload();
    if ((reply.marks & mark::outcome) != 0) out->finish(out->context, reply.status, &payload);
    return 1;
  }
  static void finish(void* context, tenon_status status, const tenon_payload* outcome) {
    const std::unique_ptr<Nested> self(&at(context));
    self->worker->note(self->parent, -1, true);
    self->tell(Packet{.op = Op::sink_finish, .status = status}.carry(outcome));
    const std::scoped_lock lock(self->worker->mutex_);
    self->worker->own_calls_.erase(self->id);
  }
  static std::int64_t read(void* context, char* buffer, std::size_t capacity) {
    Received reply;
    if (!at(context).wait_for({.op = Op::source_read, .number = capacity}, reply) || reply.status < 0)
      return -1;
    return static_cast<std::int64_t>(reply.bytes.copy(buffer, capacity));
  }
  static void close(void* context) { at(context).tell({.op = Op::source_close}); }
};

/// The object behind a handle of the worker's.
struct Worker::Lent {
  std::shared_ptr<Worker> worker;
  std::uint64_t token = 0;
  tenon_handle handle = 0;

  static void release(void* object, tenon_status status) {
    const std::unique_ptr<Lent> self(static_cast<Lent*>(object));
    Worker& lender = *self->worker;
    Received reply;
    lender.ask_in_time({.op = Op::release, .status = status, .subject = self->token}, reply);
    std::unique_lock lock(lender.mutex_);
    lender.handles_.erase(self->handle);
    lender.leave_if_idle(lock);
  }
};

bool Worker::serve(const Packet& request, Answer& answer) {
  // Each request that nests takes some of this thread's stack.
  constexpr int deepest = 256;
  thread_local int depth = 0;
  if (!alive() || depth >= deepest) return false;
  // What it printed before comes first.
  if (request.op == Op::log || request.op == Op::emit) process_.relay_output();
  ++depth;
  note(request.subject, 1, false);
  const bool served = serve_call(request, answer);
  note(request.subject, -1, request.op == Op::emit || (request.op == Op::read && !answer.bytes.empty()));
  --depth;
  if (request.subject != 0 && host_->cancelled(host_, request.subject) != 0) answer.marks |= mark::cancelled;
  return served;
}

bool Worker::serve_call(const Packet& request, Answer& answer) {
  const tenon_call id = request.subject;
  const tenon_payload payload = request.payload();
  const tenon_sink out = answer.sink();
  switch (request.op) {
    case Op::log:
      host_->log(host_, request.flags, payload.bytes);
      return true;
    case Op::finish:
      host_->finish(host_, id, request.status, &payload);
      settle(id, &Open::finished);
      return true;
    case Op::emit:
      host_->emit(host_, id, &payload);
      return true;
    case Op::info:
      host_->info(host_, id, &out);
      return true;
    case Op::read:
      answer.fill(request.number, [&](char* buffer, std::size_t capacity) {
        return host_->read(host_, id, buffer, capacity);
      });
      return true;
    case Op::close_input:
      host_->close_input(host_, id);
      return true;
    case Op::call:
    case Op::start:
      start_nested(request);
      return true;
    case Op::cancel:
      host_->cancel(host_, request.number);
      return true;
    case Op::open_handle:
      answer.number = lend(request);
      return true;
    case Op::resolve_handle:
    case Op::take_handle:
      answer.number = find_lent(request);
      return true;
    default:
      return false;
  }
}

void Worker::start_nested(const Packet& request) {
  const auto offers = [&](std::uint8_t bit) { return (request.marks & bit) != 0; };
  auto* nested = new Nested{self(), request.number, request.subject, offers(mark::started)};
  const tenon_sink sink{sizeof(tenon_sink), nested,
                        Nested::finish,     offers(mark::event) ? Nested::event : nullptr,
                        Nested::started,    offers(mark::answer) ? Nested::answer : nullptr};
  const tenon_source source{sizeof(tenon_source), nested, Nested::read,
                            offers(mark::close) ? Nested::close : nullptr};
  tenon_request sent = request.request();
  if (offers(mark::read)) sent.stream = &source;
  note(request.subject, 1, true);
  (request.op == Op::call ? host_->call : host_->start)(host_, request.subject, &sent, &sink);
}

tenon_handle Worker::lend(const Packet& request) {
  auto lent = std::make_unique<Lent>(Lent{self(), request.number});
  // Another thread may release it at once, and waits here to read its number.
  const std::scoped_lock lock(mutex_);
  lent->handle = host_->open_handle(host_, request.subject, request.flags, lent.get(), Lent::release);
  if (lent->handle == 0) return 0;
  handles_.emplace(lent->handle, request.number);
  return lent.release()->handle;
}

std::uint64_t Worker::find_lent(const Packet& request) {
  const std::scoped_lock lock(mutex_);
  // An earlier worker's handle is open in the host, but its token means nothing here.
  const auto found = handles_.find(request.number);
  if (found == handles_.end()) return 0;
  const std::uint64_t token = found->second;
  if (request.op == Op::resolve_handle)
    return host_->resolve_handle(host_, request.subject, request.number) != nullptr ? token : 0;
  const std::unique_ptr<Lent> taken(
      static_cast<Lent*>(host_->take_handle(host_, request.subject, request.number)));
  if (taken) handles_.erase(found);
  return taken ? token : 0;
}

}  // namespace tenon::runtime
