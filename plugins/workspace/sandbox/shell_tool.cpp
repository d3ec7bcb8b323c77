// The tool `shell`.
#include "capture.hpp"
#include "consent.hpp"
#include "contributions.hpp"
#include "output_text.hpp"
#include "shell_memory.hpp"
#include "shells.hpp"
#include "tenon/contracts/agent.hpp"
#include "tenon/contracts/host.hpp"

namespace tenon::sandbox {
namespace {

/// In the run context of a command's verbs: the session whose shell waits for them.
constexpr std::string_view waiting_shell_key = "waitingShell";

struct ShellInput {
  std::string command;
  std::optional<double> timeout_seconds;
  static constexpr auto fields = tenon::fields(
      field("command", &ShellInput::command, "A command line or a script, for bash").not_empty(),
      field("timeoutSeconds", &ShellInput::timeout_seconds, "How long it may take").range(0.001, 86400));
};

struct ShellResult {
  int status = 0;
  std::string out;
  std::string err;
  bool timed_out = false;
  bool truncated = false;
  std::vector<std::string> notes;
  static constexpr auto fields = tenon::fields(
      field("status", &ShellResult::status, "124 after a timeout, 128 + N after signal N"),
      field("stdout", &ShellResult::out), field("stderr", &ShellResult::err),
      field("timedOut", &ShellResult::timed_out),
      field("truncated", &ShellResult::truncated, "The middle of the output was left out"),
      field("notes", &ShellResult::notes, "Hints for refused writes, and limits that were hit"));
};

std::string shell_text(const Call& call, const Capture& capture, const ShellResult& result,
                       bool left_running) {
  std::string text =
      output_text(call, capture.out.text(), capture.err.text(), result.status != 0) + join(result.notes, "");
  if (left_running) {
    const bool ends =
        !run_of(call).empty() && !is_true(member(call.info().context, agent::context_key), "lastsForThread");
    text += concat("[It goes on in the background", ends ? ", until this run ends" : "",
                   ". `tenon project processes [--stop ID]` lists or stops it.]\n");
  }
  if (result.status != 0) return concat(text, "[exit status ", result.status, "]\n");
  return text.empty() ? "[no output]\n" : text;
}

/// `shell` is null for a sandbox of the command's own.
Result<ShellResult> run_captured(Call& call, Job job, Shell* shell) {
  const Settings& settings = call.state<Settings>();
  const std::string root = call.instance().root();
  Notes notes(call, job, shell == nullptr || shell->folder().empty() ? root : shell->folder());
  // The code that a run starts may want to work through all of it.
  const bool is_for_code = !call.wants_text() && !run_of(call).empty();
  const std::size_t kept = is_for_code ? most_saved_output : settings.kept_output_bytes;
  const Capture capture(job, notes, settings, call.wants_text() ? most_saved_output : kept);
  const bool was_alone = shell != nullptr && !shell->has_background();
  if (is_true(member(call.info().context, "tenon"), agent::watched_key)) {
    job.on_output = [&call, keep = std::move(job.on_output)](Stream stream, std::string_view bytes) {
      call.emit({{"type", "output"}}, bytes.substr(bytes.size() - std::min<std::size_t>(bytes.size(), 4096)));
      return keep(stream, bytes);
    };
  }
  TENON_TRY(exit,
            shell != nullptr ? shell->run(call, job, notes) : run_once(call, {.folder = root}, job, notes));
  call.set_status(static_cast<std::uint8_t>(exit.status));
  ShellResult result{exit.status,
                     capture.out.text(kept),
                     capture.err.text(kept),
                     exit.timed_out,
                     std::max(capture.out.total(), capture.err.total()) > kept,
                     notes.take()};
  if (call.wants_text()) call.attach(shell_text(call, capture, result, was_alone && exit.busy));
  return result;
}

Result<ShellResult> run_in_shell(const ShellInput& input, Call& call) {
  TENON_CHECK(check_text(input.command, "the command"));
  TENON_TRY(session, call.use(workspace::session));
  Job job{.command = input.command,
          .timeout_ms = call.state<Settings>().timeout_ms(input.timeout_seconds),
          .options = as_agent(),
          .stops_at_refusal = true};
  TENON_CHECK(require_consent(call, job));
  job.options.context = Json::object({{waiting_shell_key, session.id}});
  if (text_of(call.info().context, waiting_shell_key) == session.id)
    return run_captured(call, std::move(job), nullptr);
  const auto shell = call.state<Shells>().of(session.id, call);
  TENON_TRY(turn, shell->take_turn(call));
  return run_captured(call, std::move(job), turn.get());
}

}  // namespace

void add_shell_tool(Module& module) {
  module.state<Shells>();
  module.tool("shell", "Run a bash command in the sandbox", run_in_shell)
      .needs_approval()
      .untrusted()
      .set("rendersForModels", true)
      .prompt(
          "Its folder and variables last. No terminal or stdin. Only the project, /tmp and $HOME can be "
          "written, and git only reads. The user is asked about each new host. `tenon --help` lists more "
          "commands, such as `tenon git commit`.");
  module
      .contribute(std::string(workspace::session_end_kind), "shell",
                  [](const workspace::SessionId& ended, Call& call) -> Result<> {
                    call.state<Shells>().end(ended.id);
                    return {};
                  })
      .set(host::once_booted_mark, true);
  module
      .contribute(std::string(workspace::session_pause_kind), "shell",
                  [](const workspace::SessionId& paused, Call& call) -> Result<> {
                    return call.state<Shells>().end_subagents(paused.id, call);
                  })
      .set(host::once_booted_mark, true);
}

}  // namespace tenon::sandbox
