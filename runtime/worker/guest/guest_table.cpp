#include "worker/guest/guest_table.hpp"

#include "kernel/boot/sized.hpp"
#include "tenon/request.hpp"
#include "worker/guest/guest.hpp"

namespace tenon::runtime {
namespace {

/// A token is the address of one of these two. The host only hands it back.
struct Nested {
  tenon_sink sink{};
  tenon_source source{};
};

struct Lent {
  void* object;
  void (*release)(void* object, tenon_status status);
};

template <class T>
T* behind(std::uint64_t token) {
  return reinterpret_cast<T*>(token);  // NOLINT(performance-no-int-to-ptr)
}

std::uint64_t token_of(const void* object) {
  return reinterpret_cast<std::uintptr_t>(object);
}

Guest& guest_of(const tenon_host* host) {
  return *static_cast<Guest*>(host->context);
}

/// The reply's number.
std::uint64_t tell_host(const tenon_host* host, const Packet& packet) {
  Received reply;
  guest_of(host).request(packet, reply);
  return reply.number;
}

void start_nested(Op op, const tenon_host* host, tenon_call parent, const tenon_request& request,
                  const tenon_sink& sink) {
  Packet packet = Packet{.op = op, .subject = parent}.carry(request);
  if (!packet.fits()) {
    const tenon_payload error{detail::to_abi(oversize_error)};
    return sink.finish(sink.context, TENON_ERROR, &error);
  }
  auto* nested = new Nested;
  copy_sized(nested->sink, sink);
  if (request.stream != nullptr) copy_sized(nested->source, *request.stream);
  const auto note = [&](const auto function, std::uint8_t bit) {
    if (function != nullptr) packet.marks |= bit;
  };
  note(nested->sink.started, mark::started);
  note(nested->sink.event, mark::event);
  note(nested->sink.answer, mark::answer);
  note(nested->source.read, mark::read);
  note(nested->source.close, mark::close);
  packet.number = token_of(nested);
  tell_host(host, packet);
}

std::int64_t read_input(const tenon_host* host, tenon_call call, char* buffer, std::size_t capacity) {
  Received reply;
  guest_of(host).request({.op = Op::read, .subject = call, .number = capacity}, reply);
  return reply.status < 0 ? -1 : static_cast<std::int64_t>(reply.bytes.copy(buffer, capacity));
}

tenon_handle lend(const tenon_host* host, tenon_call call, std::uint32_t flags, void* object,
                  void (*release)(void*, tenon_status)) {
  auto* lent = new Lent{object, release};
  const auto handle =
      tell_host(host, {.op = Op::open_handle, .flags = flags, .subject = call, .number = token_of(lent)});
  if (handle == 0) delete lent;
  return handle;
}

}  // namespace

tenon_host guest_table() {
  using Host = const tenon_host*;
  tenon_host table{sizeof(tenon_host), TENON_ABI_LEVEL};
  table.log = [](Host host, std::uint32_t level, tenon_bytes text) {
    tell_host(host, {.op = Op::log, .flags = level, .bytes = detail::from_abi(text)});
  };
  table.finish = [](Host host, tenon_call call, tenon_status status, const tenon_payload* outcome) {
    guest_of(host).finish(call, status, outcome);
  };
  table.emit = [](Host host, tenon_call call, const tenon_payload* event) {
    tell_host(host, Packet{.op = Op::emit, .subject = call}.carry(event));
  };
  table.info = [](Host host, tenon_call call, const tenon_sink* out) {
    Received reply;
    guest_of(host).request({.op = Op::info, .subject = call}, reply);
    const tenon_payload payload = reply.payload();
    out->finish(out->context, reply.status, &payload);
  };
  table.read = read_input;
  table.close_input = [](Host host, tenon_call call) {
    tell_host(host, {.op = Op::close_input, .subject = call});
  };
  table.cancelled = [](Host host, tenon_call call) { return guest_of(host).cancelled(call) ? 1 : 0; };
  table.on_cancel = [](Host host, tenon_call call, void (*notify)(void*), void* context) {
    guest_of(host).watch_cancellation(call, notify, context);
  };
  table.call = [](Host host, tenon_call parent, const tenon_request* request, const tenon_sink* sink) {
    start_nested(Op::call, host, parent, *request, *sink);
  };
  table.start = [](Host host, tenon_call parent, const tenon_request* request, const tenon_sink* sink) {
    start_nested(Op::start, host, parent, *request, *sink);
  };
  table.cancel = [](Host host, tenon_call nested) { tell_host(host, {.op = Op::cancel, .number = nested}); };
  table.open_handle = lend;
  table.resolve_handle = [](Host host, tenon_call call, tenon_handle handle) {
    const auto* lent =
        behind<Lent>(tell_host(host, {.op = Op::resolve_handle, .subject = call, .number = handle}));
    return lent != nullptr ? lent->object : nullptr;
  };
  table.take_handle = [](Host host, tenon_call call, tenon_handle handle) {
    const std::unique_ptr<Lent> lent(
        behind<Lent>(tell_host(host, {.op = Op::take_handle, .subject = call, .number = handle})));
    return lent ? lent->object : nullptr;
  };
  table.get_extension = [](Host /*host*/, tenon_bytes /*name*/) -> const void* { return nullptr; };
  return table;
}

bool serve_token(const Packet& request, Answer& answer) {
  if (request.op == Op::release) {
    const std::unique_ptr<Lent> lent(behind<Lent>(request.subject));
    if (lent->release != nullptr) lent->release(lent->object, request.status);
    return true;
  }
  auto* nested = behind<Nested>(request.subject);
  const tenon_payload payload = request.payload();
  const tenon_sink out = answer.sink();
  switch (request.op) {
    case Op::sink_started:
      nested->sink.started(nested->sink.context, request.number);
      return true;
    case Op::sink_event:
      nested->sink.event(nested->sink.context, &payload);
      return true;
    case Op::sink_answer:
      answer.number = nested->sink.answer(nested->sink.context, &payload, &out) != 0 ? 1 : 0;
      return true;
    case Op::sink_finish:
      if (nested->sink.finish != nullptr) nested->sink.finish(nested->sink.context, request.status, &payload);
      delete nested;
      return true;
    case Op::source_read:
      answer.fill(request.number, [&](char* buffer, std::size_t capacity) {
        return nested->source.read(nested->source.context, buffer, capacity);
      });
      return true;
    case Op::source_close:
      nested->source.close(nested->source.context);
      return true;
    default:
      return false;
  }
}

}  // namespace tenon::runtime
