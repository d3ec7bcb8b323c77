#include <sys/socket.h>
#include <sys/un.h>

#include <latch>
#include <tenon/contracts/agent.hpp>
#include <tenon/contracts/db.hpp>
#include <tenon/support/file.hpp>
#include <tenon/tenon.hpp>

namespace {

using namespace tenon;

/// Sends the step and the prompt to the test's socket, whose path is the model's ID, and gives its answer.
Result<Json> ask_the_test(const Json& asked, Call& call) {
  const Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{AF_UNIX};
  text_of(asked, "id").copy(address.sun_path, sizeof address.sun_path - 1);
  if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return fail(system_error("reach", "the test"));
  const auto watch = call.on_cancel([&] { ::shutdown(socket.get(), SHUT_RDWR); });
  TENON_CHECK(write_all(socket.get(), concat(dump(asked), '\n', call.bytes()), "the test"));
  ::shutdown(socket.get(), SHUT_WR);
  TENON_TRY(text, read_all(socket.get(), "the test"));
  TENON_CHECK(call.proceed());
  TENON_TRY(answer, parse_json(text));
  for (const Json& part : member(member(answer, "message"), "parts")) {
    if (text_of(part, "type") == "text") call.emit({{"type", "textDelta"}, {"text", part["text"]}});
  }
  return std::move(answer);
}

Result<> append_line(const Call& call, const char* name, std::string_view line) {
  const std::string path = call.instance().root().parent_path() / name;
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644));
  return write_all(file.get(), concat(line, '\n'), path);
}

/// Notes that it ran, and then takes "sleepMs".
Result<std::string> act(const Json& input, Call& call) {
  TENON_CHECK(append_line(call, "acts", text_of(input, "name")));
  for (int slept = 0; slept < input.value("sleepMs", 0); ++slept) {
    TENON_CHECK(call.proceed());
    ::usleep(1000);
  }
  return std::string(input.value("size", 1U), 'x');
}

struct Meeting {
  std::latch both{2};
};

/// Runs "statements", or a "service" with its "input", in a transaction, and then does as "end" says.
Result<Json> transact(const Json& input, Call& call) {
  TENON_TRY(transaction, call.use(db::begin));
  Json nested = input.value("input", Json{{"statements", member(input, "statements")}});
  nested["transaction"] = transaction.handle;
  TENON_TRY(rows, call.call("service", text_of(input, "service", db::execute.name), nested));
  const auto end = text_of(input, "end");
  if (end == "fail") return fail(Code::conflict, "it changed its mind");
  if (!end.empty()) TENON_CHECK(call.use(end == "commit" ? db::commit : db::roll_back, transaction));
  return std::move(rows);
}

void add_tools(Module& module) {
  module.state<Meeting>();
  module.tool("act", "Change something", act);
  module.tool("act_again", "Change something, harmlessly twice", act).idempotent();
  module.action("act carefully", "Change something, once approved", act)
      .needs_approval()
      .audience(Audience::all);
  module
      .tool("meet", "Wait for a second call",
            [](const Json& input, Call& call) -> Result<Json> {
              call.state<Meeting>().both.arrive_and_wait();
              return input;
            })
      .read_only();
  module.tool("send_reply", "Write to the customer", act)
      .audience(ToolAudience::customer)
      .prompt("Reply kindly.");
  module.tool("small_talk", "Chat", act).lane(Lane::conversation);
  module.tool("transact", "Use a transaction", transact);
  module.dynamic([](Instance& instance, Module& more) -> Result<> {
    for (const auto& [name, description] : instance.setting("puppet.tools").items())
      more.tool(name, description.get<std::string>(), act).read_only();
    return {};
  });
}

}  // namespace

TENON_MODULE(module) {
  add_tools(module);
  module.contribute("provider", "puppet", ask_the_test).set("presets", {{"puppet", Json::object()}});
  module.contribute("sideLoad", "weather", [](const agent::SideLoad& /*input*/, Call& call) -> Result<Json> {
    const Json& parts = call.instance().setting("puppet.sideLoad");
    return parts.is_null() ? Json::array() : parts;
  });
  module
      .contribute(
          "runListener", "diary",
          [](const Json& event, Call& call) { return append_line(call, "heard", text_of(event, "type")); })
      .set("types", {"runStarted", "callFinished", "runFinished"});
  module.guard("taint", {.names = {"send_reply"}},
               [](const HookedCall& /*hooked*/, Call& call) -> Result<Verdict> {
                 if (!is_true(member(call.info().context, agent::context_key), "untrusted")) return Verdict{};
                 return Verdict{Decision::deny, "the run has read outside content"};
               });
}
