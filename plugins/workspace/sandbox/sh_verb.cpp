// `tenon sh`: a person runs a command as the agent would.
#include "common/replacing.hpp"
#include "consent.hpp"
#include "contributions.hpp"
#include "execution.hpp"
#include "input_feed.hpp"

namespace tenon::sandbox {
namespace {

struct ShInput {
  std::optional<std::string> command;
  std::optional<double> timeout_seconds;
  static constexpr auto fields = tenon::fields(
      field("command", &ShInput::command, "For bash. Without it, commands are read from stdin")
          .short_flag('c'),
      field("timeoutSeconds", &ShInput::timeout_seconds, "By default the setting sandbox.timeoutSeconds")
          .range(0.001, 86400));
};

Result<int> run_typed_command(const ShInput& input, const std::string& command, Call& call) {
  TENON_CHECK(check_text(command, "the command"));
  Job job{.command = command,
          .timeout_ms = call.state<Settings>().timeout_ms(input.timeout_seconds),
          .options = as_agent()};
  TENON_CHECK(require_consent(call, job));
  Blueprint blueprint{.folder = call.instance().start_folder()};
  blueprint.loads_builtin = contains(command, "tenon ");
  Notes notes(call, job, blueprint.folder);
  bool within_line = false;
  job.on_output = [&](Stream stream, std::string_view bytes) {
    notes.observe(stream, bytes);
    if (stream == Stream::err) within_line = !bytes.ends_with('\n');
    stream == Stream::out ? call.print(bytes) : call.print_error(bytes);
    return true;
  };
  job.on_notice = [&](std::string_view message, std::string_view hint) {
    notes.add(message, hint);
    call.print_error((std::exchange(within_line, false) ? "\n" : "") + join(notes.take(), ""));
  };
  TENON_TRY(pipe, make_pipe());
  blueprint.input = Descriptor(::fcntl(pipe.reader.get(), F_DUPFD_CLOEXEC, 0));
  if (!blueprint.input) return fail(system_error("create", "a pipe"));
  const InputFeed feed(call, std::move(pipe));
  const auto exit = run_once(call, std::move(blueprint), job, notes);
  if (const auto said = notes.take(); !said.empty())
    call.print_error((within_line ? "\n" : "") + join(said, ""));
  return exit.map([](const Exit& ended) { return ended.status; });
}

/// The script becomes a call of its own, so that guards see it.
Result<int> run_script(const ShInput& input, Call& call) {
  TENON_TRY(script, call.read_all().map(decode_text));
  if (const auto end = script.find('\n'); end != std::string::npos && script.substr(0, end).ends_with('\r'))
    script = replace_all(script, "\r\n", "\n");
  if (!is_utf8(script))
    return fail(Code::validation, "the script is not UTF-8", "Run it as a file: -c 'bash FILE'.");
  TENON_TRY(
      reply,
      call.call({.kind = "verb",
                 .name = "sh",
                 .input = encode(ShInput{std::move(script), input.timeout_seconds}),
                 .on_event = [&](const Json& event, std::string_view bytes) { call.emit(event, bytes); }}));
  return reply.status;
}

/// Nothing at the end of the input. A backslash continues a line.
Result<std::optional<std::string>> read_typed_line(const Call& call) {
  std::string line;
  std::array<char, 4096> buffer{};
  while (!line.ends_with('\n') || line.ends_with("\\\n")) {
    call.print_error(line.empty() ? "sandbox$ " : "> ");
    TENON_TRY(size, call.read(buffer));
    if (size == 0) return std::nullopt;
    line.append(buffer.data(), size);
  }
  return std::string(trim(line));
}

/// Each line goes to the tool `shell`, so the person sees what a model would.
Result<int> converse_at_terminal(const ShInput& input, Call& call) {
  for (int status = 0;;) {
    TENON_TRY(line, read_typed_line(call));
    if (!line) call.print_error("\n");
    if (!line || *line == "exit") return status;
    if (line->empty()) continue;
    const auto reply = call.call({.kind = "tool",
                                  .name = "shell",
                                  .input = encode(ShInput{line, input.timeout_seconds}),
                                  .wants_text = true});
    TENON_CHECK(call.proceed());
    status = reply ? reply->status : 1;
    if (reply) call.print(reply->bytes);
    if (!reply)
      call.print_error(concat("error: ", reply.error().message, "\nhint: ", reply.error().hint, '\n'));
  }
}

Result<> run_sh(const ShInput& input, Call& call) {
  const auto at_terminal = [&] {
    return call.info().caller.transport == "terminal" && ::isatty(STDIN_FILENO) == 1;
  };
  TENON_TRY(status, input.command   ? run_typed_command(input, *input.command, call)
                    : at_terminal() ? converse_at_terminal(input, call)
                                    : run_script(input, call));
  call.set_status(static_cast<std::uint8_t>(status));
  return {};
}

}  // namespace

void add_sh_verb(Module& module) {
  module.verb("sh", "Run bash in the agent's sandbox", run_sh)
      .output(Output::raw)
      .needs_approval()
      .untrusted();
}

}  // namespace tenon::sandbox
