#include <cstdio>
#include <stdexcept>
#include <tenon/tenon.hpp>

namespace {

using namespace tenon;

struct Box {
  std::optional<int> width;
  std::optional<std::string> label;
  static constexpr auto fields = tenon::fields(field("width", &Box::width), field("label", &Box::label));
};

struct Flags {
  std::optional<std::string> first;
  std::optional<std::vector<std::string>> rest;
  std::optional<int> n;
  std::optional<unsigned> max_count;
  std::optional<double> ratio;
  std::optional<bool> force;
  std::optional<std::string> text;
  std::optional<Lane> lane;
  std::optional<std::vector<int>> port;
  std::optional<Box> box;
  std::optional<std::map<std::string, int>> score;
  std::optional<Json> any;
  std::optional<std::string> file;
  static constexpr auto fields = tenon::fields(
      field("first", &Flags::first, "The first word").positional(), field("rest", &Flags::rest).positional(),
      field("n", &Flags::n, "A number").range(-10, 10).short_flag('n'), field("maxCount", &Flags::max_count),
      field("ratio", &Flags::ratio), field("force", &Flags::force), field("text", &Flags::text),
      field("lane", &Flags::lane), field("port", &Flags::port), field("box", &Flags::box),
      field("score", &Flags::score), field("any", &Flags::any), field("file", &Flags::file).path());
};

struct Nested {
  std::string kind = "tool";
  std::string name;
  Json input = Json::object();
  CallOptions options;
  static constexpr auto fields = tenon::fields(
      field("kind", &Nested::kind).defaulted(), field("name", &Nested::name),
      field("input", &Nested::input).defaulted(), field("options", &Nested::options).defaulted());
};

Result<Json> echo(const Json& input, Call& /*call*/) {
  return input;
}

Result<std::string> ran(const Nothing& /*input*/, Call& /*call*/) {
  return "ran";
}

Result<Json> nest(const Nested& input, Call& call) {
  return call.call(input.kind, input.name, input.input, input.options);
}

Result<std::string> be_noisy(const Nothing& /*input*/, Call& call) {
  std::puts("printed noise");
  std::fflush(stdout);
  call.print("event noise\n");
  call.log_warning("logged ", 7);
  return "quiet";
}

Result<> shout(const Nothing& /*input*/, Call& call) {
  std::array<char, 4096> buffer{};
  while (true) {
    TENON_TRY(count, call.read(buffer));
    if (count == 0) return {};
    call.print({buffer.data(), count});
  }
}

Result<Json> show_setup(const Nothing& /*input*/, Call& call) {
  const Instance& instance = call.instance();
  const auto source = instance.source_of("probe.deny.0");
  return Json{{"name", instance.name()},
              {"root", instance.root()},
              {"settings", instance.setting("probe")},
              {"denyFrom", source.origin},
              {"denyTrusted", source.trusted}};
}

/// Serves a command line as an agent, the way a sandbox does.
Result<> serve(const host::CommandLine& line, Call& call) {
  Request request{.kind = "service", .name = std::string(host::command.name), .input = encode(line)};
  request.options.caller = Narrowing{.audience = Audience::agent, .transport = "sandbox"};
  request.on_event = [&](const Json& event, std::string_view bytes) { call.emit(event, bytes); };
  request.on_question = [](const Json& question) -> std::optional<Result<Reply>> {
    if (text_of(question, "type") != "readFile") return {};
    return Reply{.bytes = dump({{"text", concat("inside ", text_of(question, "path"))}})};
  };
  TENON_TRY(reply, call.call(std::move(request)));
  call.set_status(reply.status);
  return {};
}

Result<> initialise(Instance& instance) {
  const auto how = text_of(instance.setting("probe"), "init");
  if (how == "throw") throw std::runtime_error("the disk is on fire");
  if (how == "fail") return fail(Code::unavailable, "no licence", "Buy one.");
  return {};
}

void add_verbs(Module& module) {
  const auto flags = [](const Flags& input, Call& /*call*/) -> Result<Flags> { return input; };
  module.verb("probe", "The shortest name", flags);
  module.verb("probe flags", "Show the input", flags).audience(Audience::all).prompt("Flags are typed.");
  module.verb("probe echo", "Show any input", echo).audience(Audience::all);
  module.verb("probe staff", "For staff", ran);
  module.verb("probe agent", "For agents", ran).audience(Audience::agent);
  module.verb("probe noisy", "Print to stdout", be_noisy);
  module.verb("probe cat", "Copy stdin", shout).output(Output::raw);
  module.verb("probe setup", "Show the setup", show_setup);
  module.verb("probe serve", "Run a command line as an agent", serve).output(Output::raw);
  module.verb("probe value", "Show a value", [](const Json& input, Call& call) -> Result<Json> {
    call.set_status(input.value("status", std::uint8_t{0}));
    return member(input, "value");
  });
}

void add_tools(Module& module) {
  module.action("probe change", "Change something", ran).needs_approval().audience(Audience::all);
  module.tool("probe_echo", "Show any input", echo).read_only().idempotent();
  module.tool("probe_nest", "Make a nested call", nest);
  module.tool("probe_info", "Show the caller",
              [](const Nothing&, Call& call) -> Result<CallInfo> { return call.info(); });
  module.tool("probe_reply", "Answer a customer", ran)
      .audience(ToolAudience::customer)
      .lane(Lane::conversation)
      .prompt("Reply kindly.");
  module.tool("probe_report", "Write a report", ran).lane(Lane::standalone).prompt("Report briefly.");
  module.tool("probe_throw", "Throw",
              [](const Nothing&, Call&) -> Result<> { throw std::runtime_error("boom"); });
  module.tool("probe_typed", "Return the input", echo)
      .output_schema({{"type", "object"}, {"required", {"id"}}});
  module.tool("probe_bytes", "Return bytes that are not UTF-8",
              [](const Nothing&, Call&) -> Result<std::string> { return "a\xff"; });
}

}  // namespace

TENON_MODULE(module) {
  module.init(initialise);
  add_verbs(module);
  add_tools(module);
  module.service(Service<Json, Json>{"probe.echo", "Show any input"}, echo);
  module.contribute("gadget", "echo", echo);
  module.fragment("Fixed", 60, "fixed probe text");
  module.fragment("Computed", 70, [](Call& call) {
    return concat("computed for the lane ", name_of(call.info().caller.lane));
  });
  module.ro_hint("computed/**",
                 [](const host::HintQuery& query, Call&) -> Result<std::optional<std::string>> {
                   if (query.path.ends_with(".skip")) return std::nullopt;
                   return concat("Regenerate ", query.path, '.');
                 });
  module.dynamic([](Instance& instance, Module& more) -> Result<> {
    for (const Json& name : instance.setting("probe.mounts")) more.action(name, "Mounted at boot", ran);
    return {};
  });
}
