// Threads, deferred calls and handles, through the embedding API and a real library.
// With TENON_TEST_IN_WORKERS=1 the library runs in workers.
#include <future>
#include <latch>
#include <tenon/host.hpp>
#include <tenon/support/file.hpp>
#include <thread>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace {

using namespace tenon;
using test::says;

/// A host with the module `flow`, and the same again as `twin`.
struct Flowing {
  explicit Flowing(bool concurrent = false,
                   bool in_workers = std::getenv("TENON_TEST_IN_WORKERS") != nullptr) {
    const std::filesystem::path built = TENON_BUILD "/tests/modules/flow";
    Json manifest = Json::parse(read_file(built / "module.json").value());
    const std::string library = manifest["library"];
    scratch.write("data/modules/flow/" + library, read_file(built / library).value());
    manifest["concurrent"] = concurrent;
    scratch.write("data/modules/flow/module.json", manifest.dump());
    Json modules{{"instances", {{"twin", "flow"}}}};
    if (!in_workers) modules["inProcess"].push_back("flow");
    scratch.write("tenon.json", Json{{"modules", modules}}.dump());
    const auto environment = [home = scratch.path()](std::string_view name) {
      return name == "TENON_HOME" ? home.string() : "";
    };
    host.emplace(
        Host::open({.start = scratch.path(), .prefix = TENON_BUILD, .environment = environment}).value());
    link = host->as({});
  }

  Result<Json> tool(const char* name, const Json& input = Json::object()) const {
    return link.call("tool", name, input);
  }

  std::future<Result<Reply>> start(Request request) const {
    const auto ended = std::make_shared<std::promise<Result<Reply>>>();
    request.kind = "tool";
    link.start(std::move(request), [ended](Result<Reply> outcome) { ended->set_value(std::move(outcome)); });
    return ended->get_future();
  }

  test::Scratch scratch;
  std::optional<Host> host;
  Link link{nullptr, 0};
};

bool is_ready(const std::future<Result<Reply>>& outcome) {
  return outcome.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

TEST_CASE("calls into an instance are serial") {
  const Flowing flow;
  std::vector<std::jthread> callers(8);
  for (auto& caller : callers) {
    caller = std::jthread([&] {
      const auto linger = [](const Json&, std::string_view) { std::this_thread::yield(); };
      for (int i = 0; i < 200; ++i)
        std::ignore = flow.link.call({.kind = "tool", .name = "flow_overlap", .on_event = linger});
    });
  }
  callers.clear();
  CHECK(flow.tool("flow_overlap").value() == 1);
}

TEST_CASE("a concurrent instance takes calls side by side") {
  const Flowing flow(true);
  std::latch both_inside(2);
  const auto meet = [&] {
    std::ignore = flow.link.call(
        {.kind = "tool", .name = "flow_overlap", .on_event = [&](const Json&, std::string_view) {
           both_inside.arrive_and_wait();
         }});
  };
  std::jthread other(meet);
  meet();
  other.join();
  CHECK(flow.tool("flow_overlap").value() == 2);
}

TEST_CASE("re-entry follows the call chain across threads and modules") {
  const Flowing flow;
  const Json back{{"name", "flow_echo"}, {"input", {{"n", 1}}}};
  CHECK(flow.tool("flow_relay", {{"name", "twin_relay"}, {"input", back}}).value() == Json{{"n", 1}});
}

TEST_CASE("two chains that wait for each other end in one error, not a hang") {
  const Flowing flow;
  std::latch both_inside(2);
  const auto cross = [&](const char* from, const char* to) {
    return flow.link.call(
        {.kind = "tool",
         .name = from,
         .input = {{"name", to}},
         .on_event = [&](const Json&, std::string_view) { both_inside.arrive_and_wait(); }});
  };
  auto other = std::async(std::launch::async, cross, "flow_relay", "twin_echo");
  const auto ours = cross("twin_relay", "flow_echo");
  const auto theirs = other.get();
  REQUIRE(ours.has_value() != theirs.has_value());
  CHECK((ours ? theirs : ours).error().code == Code::conflict);
}

TEST_CASE("deferred calls hold neither a thread nor the instance, and carry bytes in events") {
  const Flowing flow;
  std::string seen;
  std::vector<std::future<Result<Reply>>> outcomes(500);
  for (auto& outcome : outcomes) {
    outcome = flow.start(
        {.name = "flow_wait", .on_event = [&](const Json&, std::string_view bytes) { seen = bytes; }});
  }
  CHECK(std::ranges::none_of(outcomes, is_ready));
  CHECK(flow.tool("flow_wake").value() == 500);
  CHECK(std::ranges::all_of(outcomes, [](auto& outcome) { return outcome.get()->json == "woken"; }));
  CHECK(seen == std::string("\0\xff", 2));
}

TEST_CASE("a deferred call that is dropped fails") {
  CHECK_THAT(Flowing().tool("flow_drop").error().message, says("without a result"));
}

TEST_CASE("cancelling a call reaches the calls beneath it") {
  const Flowing flow;
  std::promise<tenon_call> ready;
  tenon_call id = 0;
  Request request{.kind = "tool", .name = "flow_relay", .input = {{"name", "twin_spin"}}};
  request.on_start = [&](tenon_call started) { id = started; };
  request.on_event = [&](const Json&, std::string_view) { ready.set_value(id); };
  auto outcome = std::async(std::launch::async, [&] { return flow.link.call(request); });
  flow.link.cancel(ready.get_future().get());
  CHECK(outcome.get().error().code == Code::cancelled);
}

TEST_CASE("a nested call keeps its caller's deadline") {
  const Flowing flow;
  CHECK(flow.link.call("tool", "flow_relay", Json{{"name", "twin_spin"}}, {.timeout_ms = 20}).error().code ==
        Code::timeout);
  CHECK(flow.link.call("tool", "flow_wait", Nothing{}, {.timeout_ms = 20}).error().code == Code::timeout);
}

TEST_CASE("the caller stops waiting for a deferred call that ignores its deadline") {
  const Flowing flow;
  REQUIRE(flow.tool("flow_echo"));  // Or the deadline could pass while it boots.
  CHECK(flow.link.call("tool", "flow_wait", Json{{"deaf", true}}, {.timeout_ms = 200}).error().code ==
        Code::timeout);
  CHECK(flow.tool("flow_wake").value() == 1);
}

TEST_CASE("shutdown ends every open call") {
  Flowing flow;
  auto heeding = flow.start({.name = "flow_wait"});
  auto deaf = flow.start({.name = "flow_wait", .input = {{"deaf", true}}});
  flow.host.reset();
  REQUIRE(is_ready(heeding));
  REQUIRE(is_ready(deaf));
  CHECK(heeding.get().error().code == Code::cancelled);
  CHECK_FALSE(deaf.get());
}

TEST_CASE("input can be streamed, with bytes beside the JSON") {
  const Flowing flow;
  int chunks = 3;
  Request request{.kind = "tool", .name = "flow_read", .bytes = "\xfe:"};
  request.read = [&](std::span<char> buffer) -> Result<std::size_t> {
    buffer[0] = static_cast<char>('0' + chunks);
    return chunks-- > 0 ? 1 : 0;
  };
  CHECK(flow.link.call(request)->bytes == "\xfe:321");
}

TEST_CASE("a deadline wakes a handler that waits for input") {
  const Flowing flow;
  std::latch closed(1);
  Request request{.kind = "tool", .name = "flow_read", .options = {.timeout_ms = 20}};
  request.read = [&](std::span<char>) -> Result<std::size_t> {
    closed.wait();
    return 0;
  };
  request.close = [&] { closed.count_down(); };
  CHECK(flow.link.call(request).error().code == Code::timeout);
}

TEST_CASE("handles end with their call, newest first, and learn how it ended") {
  const Flowing flow;
  CHECK(flow.tool("flow_transact", {{"then", "flow_use"}}).value() == "b");
  CHECK_FALSE(flow.tool("flow_transact", {{"then", "flow_drop"}}));
  CHECK(flow.tool("flow_released").value() ==
        Json{"b committed", "a committed", "b rolled back", "a rolled back"});
}

TEST_CASE("a handle means nothing to another instance, another call or a later one") {
  const Flowing flow;
  CHECK(flow.tool("flow_transact", {{"then", "twin_use"}}).error().code == Code::not_found);
  const auto spent = flow.tool("flow_transact", {{"then", "flow_echo"}}).value();
  CHECK(flow.tool("flow_use", spent).error().code == Code::not_found);

  auto owner =
      std::async(std::launch::async, [&] { return flow.tool("twin_transact", {{"then", "flow_wait"}}); });
  for (bool woken = false; !woken; woken = flow.tool("flow_wake").value() == 1) {
    for (tenon_handle guess = 1; guess < 10; ++guess)
      REQUIRE_FALSE(flow.tool("flow_use", {{"handle", guess}}));
  }
  CHECK(owner.get());
}

TEST_CASE("a transaction stays with the build that began it") {
  const Flowing flow(true, true);
  REQUIRE(flow.tool("flow_transact", {{"then", "flow_use"}}));
  const auto reload = [&](const Json&, std::string_view) {
    const auto manifest = flow.scratch.path() / "data/modules/flow/module.json";
    REQUIRE(replace_file(manifest, read_file(manifest).value()));
    // A fresh instance has released nothing.
    while (!flow.tool("flow_released").value().empty()) std::this_thread::yield();
  };
  const Json input{{"then", "flow_use"}};
  CHECK(flow.link.call({.kind = "tool", .name = "flow_transact", .input = input, .on_event = reload})->json ==
        "b");
}

TEST_CASE("nothing waits for an approval while it holds a transaction") {
  const Flowing flow;
  int asked = 0;
  Request request{.kind = "tool", .name = "flow_approved"};
  request.on_question = [&](const Json&) { return Result<Reply>(Reply{{{"approved", ++asked > 0}}}); };
  CHECK(flow.link.call(request));
  request.name = "flow_transact";
  request.input = {{"then", "flow_approved"}};
  CHECK(flow.link.call(request).error().code == Code::conflict);
  CHECK(asked == 1);
}

TEST_CASE("endless recursion is an error") {
  CHECK_THAT(Flowing().tool("flow_recurse").error().message, says("nested 64 deep"));
}

TEST_CASE("two hosts in one process share no state") {
  const Flowing one;
  const Flowing other;
  auto waiting = one.start({.name = "flow_wait"});
  CHECK(other.tool("flow_wake").value() == 0);
  CHECK(one.tool("twin_wake").value() == 0);
  CHECK(one.tool("flow_wake").value() == 1);
  CHECK(waiting.get());
}

}  // namespace
