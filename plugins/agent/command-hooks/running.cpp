#include "running.hpp"

#include <future>

#include "common/environment.hpp"
#include "common/plugin_variables.hpp"
#include "tenon/contracts/agent.hpp"
#include "tenon/contracts/apart.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/support/paths.hpp"
#include "tenon/support/quoting.hpp"

namespace tenon::hooks {
namespace {

namespace fs = std::filesystem;

void shorten(std::string& words) {
  constexpr std::size_t most_bytes = 64 << 10;
  if (words.size() > most_bytes) words = concat(utf8_prefix(words, most_bytes), "...");
}

/// The host's patterns have limits on their time.
bool matches(const Call& call, const std::string& matcher, const std::vector<std::string_view>& subjects) {
  if (matcher.empty() || matcher == "*" || subjects.empty()) return true;
  const bool is_list = matcher.find_first_of(".*+?()[]^$\\") == std::string::npos;
  const Json schema{{"pattern", is_list ? concat("^(?:", matcher, ")$") : matcher}};
  return std::ranges::any_of(
      subjects, [&](std::string_view it) { return call.use(host::validate, {schema, it}).has_value(); });
}

sandbox::Apart program_for(const Call& call, const Json& declared, const CommandHook& hook) {
  const Instance& instance = call.instance();
  std::error_code ignored;
  const fs::path own = fs::weakly_canonical(text_of(declared, "moduleFolder"), ignored);
  // Not its servers' folder: they may reach hosts, and have not been shown the project.
  const fs::path kept = fs::weakly_canonical(instance.state_folder(), ignored) / text_of(declared, "module");
  for (const char* name : {"data", "home"}) fs::create_directories(kept / name, ignored);
  const bool has_project = instance.root() != "/tmp" && !lies_in(users_home(), instance.root().native());
  // Codex starts such a command in the plugin's folder.
  const bool is_own_file =
      hook.command.starts_with("./") && fs::exists(own / split(hook.command, ' ').front(), ignored);
  sandbox::Apart program{
      .name = std::string(text_of(declared, "module")),
      .arguments = {"bash", "-c",
                    is_own_file ? shell_word(own.native()) + hook.command.substr(1) : hook.command},
      .folder = has_project ? instance.root() : own,
      .readable = {own},
      .writable = {kept / "data"},
      .home = kept / "home",
      .timeout_ms = static_cast<std::uint32_t>(std::clamp(hook.timeout_seconds, 0.1, 600.0) * 1000)};
  if (has_project) program.granted.readable.push_back(instance.root());
  for (const char* name : plugin_root_names) program.environment[name] = own;
  for (const char* name : plugin_data_names) program.environment[name] = kept / "data";
  for (const char* name : project_root_names) program.environment[name] = instance.root();
  return program;
}

/// Status 2 refuses. What it says with 0 may refuse too, but never allows.
void read_answer(Answer& answer, Event event, const sandbox::Departure& ended) {
  if (ended.status == 2) answer.objection = trim(ended.err);
  if (ended.status != 0) return;
  const Json said = parse_json(ended.out).value_or(Json());
  // It may have been a refusal.
  if (!said.is_object() && ended.cut && trim(ended.out).starts_with('{')) {
    answer.failure = Error{Code::validation, "its answer has more than 1 MiB"};
    return;
  }
  if (!said.is_object() && event <= Event::prompt_submit) answer.context = trim(ended.out);
  if (!said.is_object()) return;
  const Json& specific = member(said, "hookSpecificOutput");
  answer.context = text_of(specific, "additionalContext", text_of(said, "additionalContext"));
  const auto decision = text_of(specific, "permissionDecision", text_of(said, "decision"));
  const auto reason =
      text_of(specific, "permissionDecisionReason",
              text_of(said, "reason", text_of(said, "stopReason", text_of(said, "systemMessage"))));
  const bool halts = member(said, "continue") == Json(false) && event != Event::stop;
  if (decision == "deny" || decision == "block" || halts) answer.objection = reason;
  if (decision == "ask") answer.question = reason;
}

Answer run_one(const Call& call, const Json& declared, const CommandHook& hook, const std::string& input) {
  Answer answer{std::string(text_of(declared, "module"))};
  Request request{.kind = "service",
                  .name = std::string(sandbox::run_apart.name),
                  .input = encode(program_for(call, declared, hook)),
                  .bytes = input};
  request.on_question = [](const Json& /*question*/) -> std::optional<Result<Reply>> { return Reply{false}; };
  const auto ended = call.call(std::move(request)).and_then([](Reply it) {
    return decode<sandbox::Departure>(std::move(it.json));
  });
  if (!ended || ended->timed_out) {
    answer.failure = ended ? Error{Code::timeout, concat("it took over ", dump(hook.timeout_seconds), " s")}
                           : ended.error();
    return answer;
  }
  if (ended->status != 0 && ended->status != 2) {
    call.log_warning("a ", name_of(hook.event), " hook of '", answer.module, "' ended with status ",
                     ended->status, ": ", printable(split(trim(ended->err), '\n').back()));
  }
  read_answer(answer, hook.event, *ended);
  shorten(answer.context);
  if (answer.objection) shorten(*answer.objection);
  if (answer.question) shorten(*answer.question);
  return answer;
}

}  // namespace

Result<std::vector<Answer>> run_hooks(const Call& call, Event event, Json facts,
                                      const std::vector<std::string_view>& subjects) {
  TENON_TRY(all, call.use(host::contributions, {std::string(command_hook_kind), true}));
  facts.update({{"hook_event_name", name_of(event)},
                {"session_id", text_of(member(call.info().context, agent::context_key), "threadId", "tenon")},
                {"transcript_path", "/dev/null"},
                {"cwd", call.instance().root().native()},
                {"permission_mode", "default"}});
  const std::string input = dump(facts) + '\n';
  std::vector<std::future<Answer>> running;
  for (const Json& declared : all) {
    const auto hook = decode<CommandHook>(declared);
    if (!hook || hook->event != event || !matches(call, hook->matcher, subjects)) continue;
    running.push_back(std::async(std::launch::async, run_one, std::cref(call), std::cref(declared), *hook,
                                 std::cref(input)));
  }
  std::vector<Answer> answers;
  answers.reserve(running.size());
  for (auto& one : running) answers.push_back(one.get());
  return answers;
}

}  // namespace tenon::hooks
