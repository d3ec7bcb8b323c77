// Each message is a run, and all are of one thread.

#include "attendance.hpp"
#include "commands.hpp"
#include "flags.hpp"
#include "interruptions.hpp"
#include "line_editor.hpp"
#include "question.hpp"
#include "tenon/contracts/model.hpp"
#include "tenon/support/encoding.hpp"
#include "verbs.hpp"

namespace tenon::runs {
namespace {

constexpr const char* chat_help =
    "/undo restores the files that the last answer changed, /resume goes on after Ctrl-C, /model PROVIDER:ID "
    "changes\n"
    "the model, /new starts another thread, and /exit or Ctrl-D leaves. End a line with \\ to go on "
    "typing.\n";

class Chat {
 public:
  Chat(RunFlags flags, Call& call)
      : flags_(std::move(flags)),
        call_(call),
        interruptions_(call),
        editor_(call.instance().state_folder() / "chat-history", interruptions_.happened()) {}

  std::optional<std::string> read_line() {
    interruptions_.aim_at(0);
    return call_.cancelled() ? std::nullopt : editor_.read();
  }

  Result<> take(const std::string& line) {
    const auto word = line.substr(0, line.find(' '));
    if (!word.starts_with('/') || word.rfind('/') != 0) {
      TENON_TRY(task, flags_.task(line, Lane::conversation));
      return follow(agent::run_service.name, encode(task));
    }
    if (word == "/model") return change_model(std::string(trim(line.substr(word.size()))));
    if (word == "/new") {
      flags_.thread.reset();
      return {};
    }
    if (word != "/undo" && word != "/resume") {
      TENON_TRY(words, expand_command(call_, line));
      if (!words) call_.print_error(chat_help + commands_help(call_));
      if (!words) return {};
      TENON_TRY(task, flags_.task(*words, Lane::conversation));
      return follow(agent::run_service.name, encode(task));
    }
    if (last_run_.empty()) return fail(Code::not_found, "nothing has run yet", "Type a task.");
    if (word == "/resume")
      return follow(agent::resume.name, encode(agent::Resuming{last_run_, flags_.model}));
    TENON_TRY(undone, call_.use(agent::undo, {last_run_}));
    call_.print_error(
        concat("Restored ", undone.restored.size(), undone.restored.size() == 1 ? " file.\n" : " files.\n"));
    return {};
  }

  const std::optional<std::string>& thread() const { return flags_.thread; }

 private:
  Result<> follow(std::string_view service, Json input) {
    const auto outcome = attend(
        call_, service, std::move(input),
        {true, [this](tenon_call started) { interruptions_.aim_at(started); }, &interruptions_.happened()});
    TENON_CHECK(outcome);
    flags_.thread = outcome->thread;
    last_run_ = outcome->run;
    return {};
  }

  Result<> change_model(const std::string& name) {
    TENON_TRY(facts, call_.use(model::resolve, {name.empty() ? flags_.model : name}));
    flags_.model = facts.model;
    call_.print_error(concat("The model is ", printable(facts.model), ".\n"));
    return {};
  }

  RunFlags flags_;
  Call& call_;
  Interruptions interruptions_;
  LineEditor editor_;
  std::string last_run_;
};

Result<> hold_chat(const RunFlags& flags, Call& call) {
  if (!has_a_person(call))
    return fail(Code::validation, "chat needs a terminal", "Use `tenon run`, with --thread to go on.");
  TENON_CHECK(flags.task(""));
  TENON_TRY(facts, call.use(model::resolve, {flags.model}));
  call.print_error(concat("Chatting with ", printable(facts.model),
                          ". Ctrl-C cancels a step, and /help lists the commands.\n"));
  Chat chat(flags, call);
  while (true) {
    const auto line = chat.read_line();
    if (!line || *line == "/exit" || *line == "/quit") break;
    if (const auto taken = line->empty() ? Result<>() : chat.take(*line); !taken)
      call.print_error(
          printable(concat("error: ", taken.error().message, "\nhint: ", taken.error().hint, '\n')));
  }
  if (chat.thread())
    call.print_error(concat("To go on: ", same_command(call.instance()), " chat --thread ",
                            printable(*chat.thread()), '\n'));
  return call.proceed();
}

}  // namespace

void add_chat_verb(Module& module) {
  module.verb("chat", "Work with an agent at the terminal", hold_chat).output(Output::events);
}

}  // namespace tenon::runs
