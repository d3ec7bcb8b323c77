// Each message is a run, and all are of one thread.

#include "attendance.hpp"
#include "chat/mentions.hpp"
#include "commands.hpp"
#include "flags.hpp"
#include "narration.hpp"
#include "question.hpp"
#include "tenon/contracts/model.hpp"
#include "tenon/support/encoding.hpp"
#include "terminal/interruptions.hpp"
#include "terminal/line_editor.hpp"
#include "verbs.hpp"

namespace tenon::runs {
namespace {

constexpr const char* typing_help =
    "@FILE adds a file to your message, !COMMAND runs a command in the sandbox, and Tab completes.\n"
    "What you type during a run steers it. End a line with \\ to go on typing.\n";

struct TypedCommand {
  std::string command;
  std::string thread;
  static constexpr auto fields =
      tenon::fields(field("command", &TypedCommand::command), field("thread", &TypedCommand::thread));
};

constexpr Service<TypedCommand, void> typed_command{"tenon-chat.command", "For the module itself"};

/// In the shell that the thread's runs have. It is a call of its own, since a session pauses with the call
/// that opened it.
Result<Reply> run_typed(const TypedCommand& typed, Call& call) {
  if (call.info().from != call.instance().name())
    return fail(Code::forbidden, "tenon-chat.command is the module's own", "Call the tool `shell`.");
  TENON_TRY(session, call.use(workspace::open, {.keep = random_token(), .thread = typed.thread},
                              {.caller = Narrowing{.audience = Audience::agent}}));
  Request request{.kind = "tool", .name = "shell", .input = {{"command", typed.command}}, .wants_text = true};
  request.options.context = session.context();
  return call.call(std::move(request)).map([](Reply it) { return Reply{{}, std::move(it.bytes)}; });
}

class Chat {
 public:
  Chat(ThreadFlags flags, Call& call)
      : flags_(std::move(flags)),
        call_(call),
        interruptions_(call),
        editor_(call.instance().state_folder() / "chat-history", interruptions_.happened(),
                [this](std::string_view word, bool is_first) { return completions(word, is_first); }) {}

  std::optional<std::string> read_line() {
    interruptions_.aim_at(0);
    if (call_.cancelled() || has_left_) return std::nullopt;
    if (!typed_.lines.empty()) {
      std::string line = std::move(typed_.lines.front());
      typed_.lines.erase(typed_.lines.begin());
      return line;
    }
    return editor_.read(std::exchange(typed_.unfinished, {}));
  }

  Result<> take(const std::string& line) {
    if (line.starts_with('!')) return run_command(line.substr(1));
    const auto word = line.substr(0, line.find(' '));
    if (!word.starts_with('/') || word.rfind('/') != 0) return send(line);
    for (const Command& it : commands()) {
      if (it.name == word || (word == "/quit" && it.name == "/exit"))
        return (this->*it.run)(std::string(trim(line.substr(word.size()))));
    }
    TENON_TRY(words, expand_command(call_, line));
    std::error_code absent;
    if (!words && word != line && std::filesystem::exists(word, absent)) return send(line);
    return words ? send(*words) : help("");
  }

  const std::optional<std::string>& thread() const { return flags_.thread; }

 private:
  struct Command {
    std::string_view name;
    const char* help;
    Result<> (Chat::*run)(const std::string& argument);
  };

  static std::span<const Command> commands() {
    static constexpr std::array all{
        Command{"/diff", "Show what this chat has changed", &Chat::show_diff},
        Command{"/undo", "Restore the files that the last answer changed", &Chat::undo},
        Command{"/resume", "Go on after Ctrl-C", &Chat::resume},
        Command{"/compact", "Summarise the thread so far, to save tokens", &Chat::compact},
        Command{"/mode", "Show the mode, or set it: ask, auto, read-only or propose", &Chat::change_mode},
        Command{"/model", "Show the model, or set it as PROVIDER:ID", &Chat::change_model},
        Command{"/new", "Start another thread", &Chat::start_anew},
        Command{"/help", "Show this", &Chat::help},
        Command{"/exit", "Leave, as with Ctrl-D", &Chat::leave}};
    return all;
  }

  std::vector<std::string> completions(std::string_view word, bool is_first) const {
    if (!is_first || word.rfind('/') != 0) return paths_starting(call_, word);
    std::vector<std::string> names;
    for (const auto& [name, description] : known_commands(call_)) names.push_back('/' + name);
    for (const Command& it : commands()) names.emplace_back(it.name);
    std::erase_if(names, [&](const std::string& it) { return !it.starts_with(word); });
    return names;
  }

  Result<> send(const std::string& words, bool compacts = false) {
    TENON_TRY(task, flags_.task(words, Lane::conversation));
    TENON_TRY(mentioned, mentioned_in(call_, words));
    task.attachments = compacts ? mentioned : std::exchange(ran_, {});
    if (!compacts) std::ranges::move(mentioned, std::back_inserter(task.attachments));
    task.is_auto = std::exchange(turns_auto_, std::nullopt);
    task.compacts = compacts;
    return follow(agent::run_service.name, encode(task));
  }

  Result<> follow(std::string_view service, Json input) {
    TENON_TRY(outcome, attend(call_, service, std::move(input),
                              {true, [this](tenon_call started) { interruptions_.aim_at(started); },
                               &interruptions_.happened(), &typed_}));
    flags_.thread = outcome.thread;
    if (outcome.steps > 0 || outcome.status != agent::Status::completed) last_run_ = outcome.run;
    if (!outcome.changed.empty() && !outcome.proposed && !has(changing_runs_, outcome.run))
      changing_runs_.push_back(outcome.run);
    // After Ctrl-C, nothing goes out by itself.
    if (outcome.status != agent::Status::completed && !typed_.lines.empty())
      typed_.unfinished = concat(join(std::exchange(typed_.lines, {}), " "), ' ', typed_.unfinished);
    usage_of_[outcome.run] = outcome.usage;
    model::Usage total;
    for (const auto& [run, usage] : usage_of_) total += usage;
    if (const std::string words = usage_words(total); !words.empty())
      call_.print_error(concat("In this chat:", words.substr(1), ".\n"));
    return {};
  }

  /// The model gets its output with the next message.
  Result<> run_command(const std::string& command) {
    if (!flags_.thread) flags_.thread = random_token().substr(0, 12);
    Request request{.kind = "service",
                    .name = std::string(typed_command.name),
                    .input = encode(TypedCommand{command, *flags_.thread})};
    request.on_start = [this](tenon_call started) { interruptions_.aim_at(started); };
    TENON_TRY(reply, call_.call(std::move(request)));
    const std::string text = as_utf8(std::move(reply.bytes));
    call_.print(printable(text));
    ran_.push_back({.text = concat("The user ran `", command, "`:\n", text), .untrusted = true});
    return {};
  }

  Result<> show_diff(const std::string& /*argument*/) {
    if (changing_runs_.empty()) call_.print_error("This chat has changed nothing.\n");
    for (const std::string& run : changing_runs_) {
      TENON_TRY(patch, call_.use(agent::patch, {run}));
      call_.print(diff_for_terminal(patch.text));
    }
    return {};
  }

  Result<> undo(const std::string& /*argument*/) {
    if (changing_runs_.empty())
      return fail(Code::not_found, "this chat has changed nothing",
                  "`tenon history undo` takes back an earlier run.");
    TENON_TRY(undone, call_.use(agent::undo, {changing_runs_.back()}));
    changing_runs_.pop_back();
    call_.print_error(
        concat("Restored ", undone.restored.size(), undone.restored.size() == 1 ? " file.\n" : " files.\n"));
    return {};
  }

  Result<> resume(const std::string& /*argument*/) {
    if (last_run_.empty())
      return fail(Code::not_found, "nothing was stopped in this chat",
                  "Type a task. `tenon history resume` goes on with an earlier run.");
    return follow(agent::resume.name, encode(agent::Resuming{last_run_, flags_.model}));
  }

  Result<> compact(const std::string& /*argument*/) {
    return flags_.thread ? send("/compact", true)
                         : fail(Code::not_found, "nothing has run yet", "Type a task.");
  }

  Result<> change_mode(const std::string& name) {
    if (!has(std::array{"", "ask", "auto", "read-only", "propose"}, name))
      return fail(Code::validation, concat("no mode is named '", name, "'"),
                  "Write ask, auto, read-only or propose.");
    if (!name.empty()) {
      flags_.take_mode(name);
      turns_auto_ = name == "auto";
    }
    TENON_TRY(is_auto, turns_auto_ ? *turns_auto_ : call_.use(agent::is_auto, {flags_.thread}));
    call_.print_error(concat("The mode is ", flags_.mode_name(is_auto), ".\n"));
    return {};
  }

  Result<> change_model(const std::string& name) {
    TENON_TRY(facts, call_.use(model::resolve, {name.empty() ? flags_.model : name}));
    flags_.model = facts.model;
    call_.print_error(concat("The model is ", printable(facts.model), ".\n"));
    return {};
  }

  Result<> start_anew(const std::string& /*argument*/) {
    // A stricter mode than the settings' must not end unseen.
    if (!turns_auto_ && call_.use(agent::is_auto, {flags_.thread}) == false) turns_auto_ = false;
    flags_.thread.reset();
    ran_.clear();
    return {};
  }

  Result<> help(const std::string& /*argument*/) {
    for (const Command& it : commands())
      call_.print_error(concat("  ", it.name, std::string(10 - it.name.size(), ' '), it.help, '\n'));
    for (const auto& [name, description] : known_commands(call_))
      call_.print_error(printable(concat("  /", name, "  ", one_line(description, 80), '\n')));
    call_.print_error(typing_help);
    return {};
  }

  Result<> leave(const std::string& /*argument*/) {
    has_left_ = true;
    return {};
  }

  ThreadFlags flags_;
  Call& call_;
  Interruptions interruptions_;
  LineEditor editor_;
  Typed typed_;
  std::string last_run_;
  std::vector<std::string> changing_runs_;
  std::map<std::string, model::Usage> usage_of_;
  /// For the next message.
  std::vector<model::Part> ran_;
  std::optional<bool> turns_auto_;
  bool has_left_ = false;
};

Result<> hold_chat(const ThreadFlags& given, Call& call) {
  if (!has_a_person(call))
    return fail(Code::validation, "chat needs a terminal", "Use `tenon run`, with --thread to go on.");
  TENON_CHECK(given.task(""));
  TENON_TRY(thread, given.chosen_thread(call));
  ThreadFlags flags = given;
  flags.thread = std::move(thread);
  TENON_TRY(facts, call.use(model::resolve, {flags.model}));
  TENON_CHECK(LineEditor::load(call.instance()));
  call.print_error(concat("Chatting with ", printable(facts.model),
                          flags.thread ? concat(" in the thread ", printable(*flags.thread)) : "",
                          ". Ctrl-C cancels a step, and /help lists the commands.\n"));
  Chat chat(flags, call);
  while (const auto line = chat.read_line()) {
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
  module.service(typed_command, run_typed);
  module.verb("chat", "Work with an agent at the terminal", hold_chat)
      .output(Output::events)
      .set("priority", 20);
}

}  // namespace tenon::runs
