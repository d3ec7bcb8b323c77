#include "kernel/dispatch/host_table.hpp"

#include "kernel/dispatch/dispatcher.hpp"

namespace tenon::runtime {
namespace {

Running& instance_of(const tenon_host* host) {
  return *static_cast<Door*>(host->context)->instance;
}

Dispatcher& dispatcher_of(const tenon_host* host) {
  return static_cast<Door*>(host->context)->dispatcher;
}

/// Null unless the call is open and this instance handles it.
CallPointer own_call(const tenon_host* host, tenon_call id) {
  auto call = dispatcher_of(host).find(id);
  return call && call->entry != nullptr && call->entry->module == &instance_of(host).module ? call : nullptr;
}

tenon_payload or_empty(const tenon_payload* payload) {
  return payload == nullptr ? tenon_payload{} : *payload;
}

Error call_is_over() {
  return {Code::cancelled, "the call has already ended", "Use a call only until it is finished."};
}

void start_from_module(const tenon_host* host, tenon_call parent, const tenon_request* request,
                       const tenon_sink* sink, bool wait) {
  Origin origin{host, &instance_of(host).module, parent == 0 ? nullptr : own_call(host, parent)};
  if (parent == 0) {
    origin.frame = std::make_shared<Frame>(Frame{.caller = {.transport = "module"}});
  } else if (origin.parent) {
    origin.frame = origin.parent->frame;
  } else {
    return detail::finish_sink(*sink, fail(call_is_over()));
  }
  const auto call = dispatcher_of(host).start(std::move(origin), *request, *sink);
  if (wait) call->outlet.wait();
}

void start_from_door(const tenon_host* host, const tenon_request* request, const tenon_sink* sink,
                     bool wait) {
  auto& door = *static_cast<Door*>(host->context);
  const auto call = door.dispatcher.start({.table = host, .frame = door.frame}, *request, *sink);
  if (wait) call->outlet.wait();
}

void cancel_own(const tenon_host* host, tenon_call id) {
  if (const auto call = dispatcher_of(host).find(id); call && call->maker == host) call->stop.request_stop();
}

void* find_handle(const tenon_host* host, tenon_call id, tenon_handle handle, bool take) {
  const auto call = own_call(host, id);
  return call ? dispatcher_of(host).handles().resolve(instance_of(host), *call, handle, take) : nullptr;
}

}  // namespace

tenon_host host_table() {
  using Host = const tenon_host*;
  tenon_host table{sizeof(tenon_host), TENON_ABI_LEVEL};
  table.log = [](Host host, std::uint32_t level, tenon_bytes text) {
    const Module& module = instance_of(host).module;
    dispatcher_of(host).log().write(level, module.is_host() ? "" : module.name, detail::from_abi(text));
  };
  table.finish = [](Host host, tenon_call id, tenon_status status, const tenon_payload* outcome) {
    if (const auto call = own_call(host, id)) dispatcher_of(host).finish(call, status, or_empty(outcome));
  };
  table.emit = [](Host host, tenon_call id, const tenon_payload* event) {
    std::array<std::string, 2> kept;
    if (const auto call = own_call(host, id))
      call->outlet.emit(dispatcher_of(host).masked(*call, or_empty(event), kept));
  };
  table.info = [](Host host, tenon_call id, const tenon_sink* out) {
    const auto call = own_call(host, id);
    if (!call) return detail::finish_sink(*out, fail(call_is_over()));
    const std::string json = dispatcher_of(host).info(*call);
    const tenon_payload payload{detail::to_abi(json)};
    out->finish(out->context, TENON_OK, &payload);
  };
  table.read = [](Host host, tenon_call id, char* buffer, std::size_t capacity) -> std::int64_t {
    const auto call = own_call(host, id);
    return call ? call->outlet.read(buffer, capacity) : 0;
  };
  table.close_input = [](Host host, tenon_call id) {
    if (const auto call = own_call(host, id)) call->outlet.close_input();
  };
  table.cancelled = [](Host host, tenon_call id) {
    const auto call = own_call(host, id);
    return !call || call->should_stop() ? 1 : 0;
  };
  table.on_cancel = [](Host host, tenon_call id, void (*notify)(void*), void* context) {
    if (const auto call = own_call(host, id)) dispatcher_of(host).watch_cancellation(*call, notify, context);
  };
  table.call = [](Host host, tenon_call parent, const tenon_request* request, const tenon_sink* sink) {
    start_from_module(host, parent, request, sink, true);
  };
  table.start = [](Host host, tenon_call parent, const tenon_request* request, const tenon_sink* sink) {
    start_from_module(host, parent, request, sink, false);
  };
  table.cancel = cancel_own;
  table.open_handle = [](Host host, tenon_call id, std::uint32_t flags, void* object,
                         void (*release)(void*, tenon_status)) -> tenon_handle {
    const auto call = own_call(host, id);
    return call ? dispatcher_of(host).handles().open(instance_of(host), *call, flags, object, release) : 0;
  };
  table.resolve_handle = [](Host host, tenon_call id, tenon_handle it) {
    return find_handle(host, id, it, false);
  };
  table.take_handle = [](Host host, tenon_call id, tenon_handle it) {
    return find_handle(host, id, it, true);
  };
  table.get_extension = [](Host /*host*/, tenon_bytes /*name*/) -> const void* { return nullptr; };
  return table;
}

tenon_host door_table() {
  using Host = const tenon_host*;
  tenon_host table{sizeof(tenon_host), TENON_ABI_LEVEL};
  table.log = [](Host host, std::uint32_t level, tenon_bytes text) {
    dispatcher_of(host).log().write(level, "", detail::from_abi(text));
  };
  table.call = [](Host host, tenon_call /*parent*/, const tenon_request* request, const tenon_sink* sink) {
    start_from_door(host, request, sink, true);
  };
  table.start = [](Host host, tenon_call /*parent*/, const tenon_request* request, const tenon_sink* sink) {
    start_from_door(host, request, sink, false);
  };
  table.cancel = cancel_own;
  return table;
}

}  // namespace tenon::runtime
