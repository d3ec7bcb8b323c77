#include <fstream>
#include <tenon/contracts/server.hpp>
#include <tenon/tenon.hpp>
#include <thread>

namespace {

using namespace tenon;

struct Subscribers {
  std::mutex mutex;
  std::vector<std::pair<Pending, CancelWatch>> open;
};

/// Tests see and steer a handler through files in the project.
void leave_note(const Call& call, const std::string& name) {
  const std::ofstream file(call.instance().root() / name);
}

Result<> await_note(const Call& call, const std::string& name) {
  leave_note(call, name + ".waiting");
  while (!std::filesystem::exists(call.instance().root() / name) && !call.cancelled())
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  leave_note(call, name + (call.cancelled() ? ".cancelled" : ".done"));
  return call.proceed();
}

Result<Reply> show(const server::Request& request, Call& call) {
  Json shown = encode(request);
  shown["size"] = call.bytes().size();
  shown["caller"] = encode(call.info().caller);
  shown["context"] = call.info().context;
  return server::json_reply(shown);
}

Result<Reply> echo(const server::Request& request, Call& call) {
  if (request.query.contains("refuse")) return fail(Code::forbidden, "the route refuses");
  auto body = call.read_all();
  if (!body) leave_note(call, "cut");
  return body.map([](const std::string& bytes) { return server::reply({}, bytes); });
}

Result<Reply> wait(const server::Request& request, Call& call) {
  if (request.query.contains("early")) server::answer_early(call, server::reply({202}, "early"));
  TENON_CHECK(await_note(call, std::string(request.param("note"))));
  return server::reply({}, "waited");
}

Result<Reply> obey(const server::Request& /*request*/, Call& call) {
  TENON_TRY(orders, parse_json(call.bytes()));
  if (orders.contains("ask")) TENON_CHECK(call.use(host::approve, {"it asks"}));
  if (orders.contains("head")) server::begin(call, decode<server::Response>(orders["head"]).value());
  for (int i = 0; i < orders.value("parts", 0) && !call.cancelled(); ++i)
    server::send(call, std::string(65536, static_cast<char>('a' + (i % 26))));
  if (orders.contains("error"))
    return fail(code_named(text_of(orders, "error")), "as ordered", "Order less.");
  return Reply{member(orders, "result"), "obeyed"};
}

void subscribe(const server::Request& /*request*/, const Pending& call) {
  auto& subscribers = call->state<Subscribers>();
  const std::scoped_lock lock(subscribers.mutex);
  server::begin(*call, server::event_stream(true));
  subscribers.open.emplace_back(call, call->on_cancel([raw = call.get()] {
    leave_note(*raw, "unsubscribed");
    raw->finish(Result<>());
  }));
}

Result<Reply> publish(const server::Request& /*request*/, Call& call) {
  auto& subscribers = call.state<Subscribers>();
  const std::scoped_lock lock(subscribers.mutex);
  for (const auto& [open, watch] : subscribers.open)
    server::send(*open, server::event_text(call.bytes(), "news", "1"));
  return server::reply({204});
}

Result<Reply> screen(const server::Request& request, Call& /*call*/) {
  if (request.query.contains("refuse")) return fail(Code::forbidden, "the middleware refuses");
  server::Passage passage{{{"X-Screened", "yes"}}, Json{{"tenant", "north"}}};
  if (request.query.contains("divert"))
    passage.response = server::Response{302, {{"location", "/elsewhere"}}};
  return Reply{encode(passage), "diverted"};
}

Result<std::optional<server::Identity>> identify(const server::Request& request, Call& /*call*/) {
  const std::string badge(request.header("x-badge"));
  if (badge.empty()) return std::nullopt;
  if (badge == "throw") throw std::runtime_error("the reader is broken");
  return server::Identity{"badge:" + badge, badge, enum_named<Audience>(badge).value_or(Audience::agent)};
}

Result<> listen_alone(const server::Listening& wanted, Call& call) {
  Request request{.kind = "service", .name = std::string(server::listen.name), .input = encode(wanted)};
  request.on_event = [&](const Json& event, std::string_view /*bytes*/) { call.emit(event); };
  TENON_CHECK(call.call(std::move(request)));
  return {};
}

}  // namespace

TENON_MODULE(module) {
  module.state<Subscribers>();
  server::route(module, "GET /show/{rest...}", {}, show);
  server::route(module, "GET /show/{first}/{second}", {}, show);
  server::route(module, "GET /show/plain/{second}", {}, show);
  server::route(module, "POST /show", {}, show);
  server::route(module, "POST /small", {.max_body_bytes = 10}, show);
  server::route(module, "PUT /echo", {.max_body_bytes = 9 << 20, .streamed_body = true}, echo);
  server::route(module, "GET /open", {.open = true}, show);
  server::route(module, "GET /unlisted", {.unlisted = true}, show);
  server::route(module, "GET /staff", {}, show).audience(Audience::staff);
  server::route(module, "GET /screened/{any}", {}, show);
  server::route(module, "GET /wait/{note}", {}, wait);
  server::route(module, "POST /obey", {}, obey);
  server::route(module, "GET /subscribe", {}, subscribe);
  server::route(module, "POST /publish", {}, publish);
  module.contribute("middleware", "screen", screen).set("prefix", "/screened");
  module.contribute("authAdapter", "badges", identify);
  module.verb("site listen", "Serve some routes", listen_alone).output(Output::events);
  module.dynamic([](Instance& instance, Module& more) -> Result<> {
    for (const Json& name : instance.setting("site.routes")) server::route(more, name, {}, show);
    return {};
  });
}
