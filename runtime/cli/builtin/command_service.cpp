// host.command: a command line that a module serves for somebody else, such as an agent in a sandbox.

#include "cli/builtin/contributions.hpp"
#include "cli/command.hpp"
#include "kernel/dispatch/rights.hpp"
#include "tenon/contracts/host.hpp"

namespace tenon::runtime {
namespace {

class ServedConsole final : public Console {
 public:
  ServedConsole(Call& call, CallState& state, bool colour) : call_(call), state_(state) {
    out_style.colour = error_style.colour = colour;
  }

  void write_out(std::string_view bytes) override { call_.print(bytes); }
  void write_error(std::string_view bytes) override { call_.print_error(bytes); }
  Result<std::size_t> read(std::span<char> buffer) override { return call_.read(buffer); }
  void close_input() override { call_.close_input(); }

  Result<std::string> read_file(const std::string& path) override {
    TENON_TRY(answer, ask_direct_caller({{"type", "readFile"}, {"path", path}}));
    return std::move(answer.bytes);
  }
  Result<std::string> resolve_path(const std::string& path, bool write) override {
    TENON_TRY(answer, ask_direct_caller({{"type", "resolvePath"}, {"path", path}, {"write", write}}));
    return decode<std::string>(member(answer.json, "path"));
  }

 private:
  /// Nobody further up may answer: their files are not the caller's.
  Result<Reply> ask_direct_caller(const Json& question) {
    Result<Reply> answer =
        fail(Code::forbidden, concat("'", text_of(question, "path"), "' cannot be reached from here"),
             "Pass the content on stdin.");
    const std::string text = dump(question);
    state_.outlet.ask({detail::to_abi(text)}, detail::sink_into(answer));
    return answer;
  }

  Call& call_;
  CallState& state_;
};

int serve_words(Kernel& kernel, Call& call, const Viewer& viewer, Words all, Console& console) {
  Globals globals;
  Words words = all;
  const auto only_json = [&]() -> Result<> {
    if (globals.privileged_flag().empty()) return {};
    return fail(Code::forbidden,
                concat(globals.privileged_flag(), " is only for a person at Tenon's own command line"),
                "Leave it out: here the only global flag is --json.");
  };
  auto command = globals.take_all(words).and_then(only_json).and_then(
      [&] { return read_command(verbs_of(kernel), viewer, words, globals, console.out_style); });
  if (auto allowed = only_json(); !allowed) command = fail(allowed.error());
  if (!command) return report_usage_error(command.error(), all, console);
  return run_command(call, std::move(*command), globals.json, console);
}

Result<> serve_command(const host::CommandLine& line, Call& call) {
  Kernel& kernel = kernel_of(call);
  const auto state = kernel.dispatcher.find(call.id());
  ServedConsole console(call, *state, line.colour);
  call.set_status(
      static_cast<std::uint8_t>(serve_words(kernel, call, state->frame->viewer(), line.words, console)));
  return {};
}

Result<Json> serve_paths(host::VerbInput given, Call& call) {
  Dispatcher& dispatcher = kernel_of(call).dispatcher;
  const auto state = dispatcher.find(call.id());
  const Json* schema = &given.schema;
  if (given.verb) {
    TENON_TRY(verb, dispatcher.look_up("verb", *given.verb, {}, *state));
    if (!verb->module->usable()) return fail(verb->module->unavailable());
    TENON_CHECK(check_rights(*verb, state->frame->caller, nullptr));
    TENON_TRY(route, dispatcher.route_of(*verb));
    schema = &member(route->descriptor, "inputSchema");
    given.write = !is_true(route->descriptor, "readOnly");
  }
  ServedConsole console(call, *state, false);
  TENON_CHECK(resolve_paths(*schema, given.input, [&](const std::string& path) {
    return console.resolve_path(path, given.write);
  }));
  return std::move(given.input);
}

}  // namespace

void add_command_service(tenon::Module& module) {
  module.service(host::command, serve_command);
  module.service(host::resolve_paths, serve_paths);
}

}  // namespace tenon::runtime
