#include <atomic>
#include <future>
#include <tenon/support/process.hpp>
#include <tenon/tenon.hpp>
#include <thread>

namespace {

using namespace tenon;

struct Flow {
  std::atomic<int> inside = 0;
  std::atomic<int> most_inside = 0;
  std::vector<Pending> waiting;
  std::vector<CancelWatch> watches;
  std::vector<std::string> released;
};

Result<int> overlap(const Nothing& /*input*/, Call& call) {
  auto& flow = call.state<Flow>();
  const int now = ++flow.inside;
  if (now > flow.most_inside) flow.most_inside = now;
  call.print("inside");
  --flow.inside;
  return flow.most_inside.load();
}

/// Prints "ready", and then calls "name" from another thread, which it waits for.
Result<Json> relay(const Json& input, Call& call) {
  call.print("ready");
  const auto nested = [&] {
    return call.call("tool", text_of(input, "name"), input.value("input", Json::object()));
  };
  return std::async(std::launch::async, nested).get();
}

void await_waking(const Json& input, const Pending& call) {
  auto& flow = call->state<Flow>();
  flow.waiting.push_back(call);
  if (is_true(input, "deaf")) return;
  flow.watches.push_back(call->on_cancel([waiter = call.get()] { waiter->finish(waiter->proceed()); }));
}

Result<std::size_t> wake(const Nothing& /*input*/, Call& call) {
  auto& flow = call.state<Flow>();
  flow.watches.clear();
  for (const auto& waiter : flow.waiting) {
    waiter->emit({{"type", "woken"}}, std::string_view("\0\xff", 2));
    waiter->finish(Result<std::string>("woken"));
  }
  return std::exchange(flow.waiting, {}).size();
}

Result<> spin(const Nothing& /*input*/, Call& call) {
  // TSan would hold a signal back while this thread waits for a future.
  const Wakeup stopped;
  const auto watch = call.on_cancel([&] { stopped.raise(); });
  call.print_error("spinning\n");
  std::array<pollfd, 1> watched{{{stopped.descriptor(), POLLIN}}};
  wait_for_any(watched);
  call.print_error("cleaned up\n");
  return call.proceed();
}

Result<Handle> begin(const Json& input, Call& call) {
  const std::string label(text_of(input, "label"));
  return call.hold(std::make_shared<std::string>(label), {.for_caller = true, .exclusive = true},
                   [&flow = call.state<Flow>(), label](bool succeeded) {
                     flow.released.push_back(label + (succeeded ? " committed" : " rolled back"));
                   });
}

Result<std::string> use(const Json& input, Call& call) {
  TENON_TRY(label, call.held<std::string>(input.value("handle", Handle{0})));
  return *label;
}

/// Begins "a" and "b", and then calls the tool "then" with the handle of "b".
Result<Json> transact(const Json& input, Call& call) {
  TENON_CHECK(call.call("tool", "flow_begin", Json{{"label", "a"}}));
  TENON_TRY(handle, call.call<Handle>("tool", "flow_begin", Json{{"label", "b"}}));
  call.print("holding");
  return call.call("tool", text_of(input, "then"), Json{{"handle", handle}});
}

Result<Json> echo_input(const Json& input, Call& /*call*/) {
  return input;
}

}  // namespace

TENON_MODULE(module) {
  module.state<Flow>();
  module.tool("flow_overlap", "The most calls that were ever inside at once", overlap);
  module.tool("flow_relay", "Call a tool from another thread", relay);
  module.tool("flow_wait", "Finish when woken", await_waking);
  module.tool("flow_wake", "Finish the waiting calls", wake);
  module.tool("flow_drop", "Never finish", [](const Nothing&, const Pending&) {});
  module.action("flow spin", "Block until cancelled", spin);
  module.tool("flow_begin", "Open a handle for the caller", begin);
  module.tool("flow_use", "Resolve a handle", use);
  module.tool("flow_transact", "Call a tool with two handles open", transact);
  module.tool("flow_echo", "Return the input", echo_input);
  module.tool("flow_approved", "Return the input, once approved", echo_input).needs_approval();
  module.tool("flow_released", "How the handles ended",
              [](const Nothing&, Call& call) -> Result<std::vector<std::string>> {
                return call.state<Flow>().released;
              });
  module.tool("flow_read", "Return the streamed input and the bytes",
              [](const Nothing&, Call& call) -> Result<Reply> {
                call.print("reading");
                TENON_TRY(streamed, call.read_all());
                return Reply{.bytes = concat(call.bytes(), streamed)};
              });
  module.tool("flow_recurse", "Call itself",
              [](const Nothing&, Call& call) { return call.call("tool", "flow_recurse"); });
}
