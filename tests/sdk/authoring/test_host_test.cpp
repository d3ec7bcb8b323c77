#include <future>

#include "tenon/contracts/db.hpp"
#include "tenon/contracts/jobs.hpp"
#include "tenon/testing.hpp"

namespace {

using namespace tenon;

constexpr Service<Json, int> temperature{"forecast.temperature", "Degrees in a city"};
constexpr Service<Nothing, Handle> begin_count{"counter.begin", "Opens a counter"};
constexpr Service<Json, int> raise_count{"counter.raise", "Adds one"};

void define_subject(Module& module) {
  module.init([](Instance& instance) -> Result<> {
    if (instance.setting("broken").is_null()) return {};
    return fail(Code::unavailable, "told to fail");
  });
  module.action("weather today", "", [](const Json& city, Call& call) -> Result<std::string> {
    TENON_TRY(degrees, call.use(temperature, city, {.context = Json{{"asked", true}}}));
    call.log_info("it is ", degrees);
    return concat(degrees, text_of(call.instance().setting("weather"), "unit"));
  });
  module.tool("copy", "", [](const Nothing&, Call& call) -> Result<> {
    TENON_TRY(text, call.read_all());
    call.print(text);
    call.attach(std::string(call.bytes()));
    return {};
  });
  module.tool("wait", "", [](const Nothing&, Call& call) -> Result<> {
    std::promise<void> stopped;
    const auto watch = call.on_cancel([&] { stopped.set_value(); });
    call.emit({{"type", "waiting"}});
    stopped.get_future().wait();
    return call.proceed();
  });
  module.tool("wait_beneath", "", [](const Nothing&, Call& call) { return call.call<void>("tool", "wait"); });
  module.state<std::vector<Pending>>();
  module.tool("linger", "", [](const Nothing&, const Pending& call) {
    call->state<std::vector<Pending>>().push_back(call);
  });
  module.service(begin_count, [](const Nothing&, Call& call) {
    return call.hold(std::make_shared<int>(0), {.for_caller = true},
                     [instance = &call.instance()](bool succeeded) {
                       instance->log_info(succeeded ? "kept" : "dropped");
                     });
  });
  module.service(raise_count, [](const Json& handle, Call& call) -> Result<int> {
    TENON_TRY(count, call.held<int>(handle.get<Handle>()));
    return ++*count;
  });
}

const tenon_module& subject = detail::module_table<define_subject>;

struct Note {
  std::string text;
  bool is_done = false;
  std::optional<int> rank;
  static constexpr auto fields =
      tenon::fields(field("text", &Note::text), field("isDone", &Note::is_done), field("rank", &Note::rank));
};

constexpr jobs::Job<Note> store_note{"notes.store", "Stores a note"};

void define_notes(Module& module) {
  module.data("migration", "1",
              encode(db::Migration{1, "CREATE TABLE notes (text TEXT, is_done BIGINT, rank BIGINT)"}));
  jobs::handle(module, store_note, [](const jobs::Attempt<Note>& job, Call& call) -> Result<> {
    TENON_CHECK(
        db::query(call, "INSERT INTO notes VALUES ($1, 1, NULL)", {job.payload.text}, job.transaction));
    return {};
  });
  module.tool("add", "", [](const Note& note, Call& call) { return jobs::enqueue(call, store_note, note); });
  module.tool("list", "",
              [](const Json& sql, Call& call) { return db::query<Note>(call, sql.get<std::string>()); });
}

}  // namespace

TEST_CASE("with shipped modules, a test runs real SQL and jobs, and rows decode into structs") {
  const testing::Host host(detail::module_table<define_notes>, {.name = "notes", .modules = {"jobs"}});
  REQUIRE(host.tool("add", {{"text", "milk"}}));
  CHECK(host.tool("list", "SELECT * FROM notes") == Json::array());
  REQUIRE(host.verb("worker", {{"untilIdle", true}}));
  CHECK(host.tool("list", "SELECT * FROM notes") == Json::array({{{"text", "milk"}, {"isDone", true}}}));
  CHECK(contains(host.tool("list", "SELECT rank FROM notes").error().message, "a row does not fit"));
  CHECK(contains(host.tool("list", "SELECT * FROM nots").error().message, "nots"));
}

TEST_CASE("a module gets its settings and the answers of fake services") {
  CallInfo seen;
  const auto fakes = [&](Module& module) {
    module.service(temperature, [&](const Json& input, Call& call) -> Result<int> {
      seen = call.info();
      if (input["city"] == "Oslo") return 4;
      return fail(Code::not_found, "no such city");
    });
  };
  const testing::Host host(
      subject, {.settings = {{"weather", {{"unit", " C"}}}}, .context = {{"run", 7}}, .fakes = fakes});
  CHECK(host.tool("weather_today", {{"city", "Oslo"}}) == Json("4 C"));
  CHECK(seen.context == Json{{"run", 7}, {"asked", true}});
  CHECK(seen.caller.audience == Audience::staff);
  CHECK(host.logged() == std::vector<std::string>{"it is 4"});
  CHECK(host.verb("weather today", {{"city", "Atlantis"}}).error().message == "no such city");
  CHECK(host.descriptor("tool", "weather_today")["twin"] == "weather today");
}

TEST_CASE("a service without a fake is named") {
  const testing::Host host(subject);
  CHECK(host.tool("weather_today").error().message == "no service is named 'forecast.temperature'");
}

TEST_CASE("a module that cannot load or boot throws with the cause") {
  CHECK_THROWS_WITH(testing::Host(subject, {.settings = {{"broken", true}}}),
                    "the module did not boot: told to fail");
  CHECK_THROWS_AS(testing::Host("missing.so"), std::runtime_error);
}

TEST_CASE("streamed input, events and bytes are carried") {
  const testing::Host host(subject);
  std::string printed;
  bool sent = false;
  const auto reply = host.call({.kind = "tool",
                                .name = "copy",
                                .bytes = "beside",
                                .on_event = [&](const Json&, std::string_view bytes) { printed += bytes; },
                                .read = [&](std::span<char> buffer) -> Result<std::size_t> {
                                  buffer[0] = 'x';
                                  return std::exchange(sent, true) ? 0 : 1;
                                }});
  CHECK(reply.value().bytes == "beside");
  CHECK(printed == "x");
}

TEST_CASE("cancellation and deadlines reach nested calls") {
  const testing::Host host(subject);
  tenon_call id = 0;
  const auto cancelled = host.call({.kind = "tool",
                                    .name = "wait",
                                    .on_event = [&](const Json&, std::string_view) { host.cancel(id); },
                                    .on_start = [&](tenon_call call) { id = call; }});
  CHECK(cancelled.error().code == Code::cancelled);
  CHECK(host.call("tool", "wait_beneath", Nothing{}, {.timeout_ms = 5}).error().code == Code::timeout);
}

TEST_CASE("a handle lasts as long as the call that owns it") {
  testing::Host host(subject);
  Handle handle = 0;
  host.within_call([&](const Link& call) {
    handle = call.use(begin_count).value();
    CHECK(call.use(raise_count, handle) == 1);
    CHECK(call.use(raise_count, handle) == 2);
    CHECK(host.use(raise_count, handle).error().code == Code::not_found);
  });
  CHECK_THROWS(host.within_call(
      [](const Link& call) { throw std::runtime_error(concat(call.use(begin_count).value())); }));
  CHECK(host.logged() == std::vector<std::string>{"kept", "dropped"});
}

TEST_CASE("the host's end finishes open calls and removes the scratch project") {
  std::filesystem::path root;
  int finished = 0;
  {
    const testing::Host host(subject);
    root = host.root();
    host.start({.kind = "tool", .name = "linger"}, [&](const Result<Reply>&) { ++finished; });
    CHECK(std::filesystem::is_directory(root));
    CHECK(finished == 0);
  }
  CHECK(finished == 1);
  CHECK_FALSE(std::filesystem::exists(root));
}
