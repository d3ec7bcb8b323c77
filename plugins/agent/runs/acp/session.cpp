#include "acp/session.hpp"

#include <condition_variable>
#include <ranges>
#include <thread>

#include "acp/asking.hpp"
#include "acp/prompts.hpp"
#include "acp/updates.hpp"
#include "commands.hpp"

namespace tenon::acp {
namespace {

struct NamedMode {
  std::string_view id;
  const char* name;
  const char* description;
};

constexpr std::array modes{NamedMode{"ask", "Ask", "Asks before it changes your files"},
                           NamedMode{"auto", "Auto", "What can be undone runs unasked"},
                           NamedMode{"read-only", "Read-only", "Changes nothing, and runs no command"},
                           NamedMode{"propose", "Propose", "Gives a diff, and applies nothing"}};

class Session {
 public:
  Session(std::string id, runs::RunFlags flags, Call& call)
      : id_(std::move(id)),
        flags_(std::move(flags)),
        call_(call),
        wire_(call),
        editor_(wire_, id_, call.instance().root()) {
    flags_.thread = id_;
  }

  void serve() {
    wire_.read([this](rpc::Message message, const std::string& /*line*/) { take(std::move(message)); });
    cancel();
    turn_ = {};
  }

 private:
  void take(rpc::Message message) {
    if (message.is_response()) return editor_.take_answer(message);
    if (message.method == "initialize")
      return editor_.take_capabilities(member(message.params, "clientCapabilities"));
    if (message.method == "session/cancel") cancel();
    if (!message.is_request()) return;
    if (message.method == "session/prompt" && !is_busy_.exchange(true)) {
      is_cancelled_ = false;
      editor_.begin_turn();
      turn_ = std::jthread([this, message = std::move(message)] { finish_turn(message); });
      return;
    }
    const auto result = answer(message);
    wire_.write(rpc::response(message.id, result ? rpc::Outcome(*result) : as_fault(result.error())));
    if (result && result->contains("modes"))
      update({{"sessionUpdate", "available_commands_update"}, {"availableCommands", commands_in(call_)}});
  }

  Result<Json> answer(const rpc::Message& message) {
    if (message.method == "session/new")
      return state(std::nullopt).map([&](Json it) { return it.update({{"sessionId", id_}}), it; });
    if (message.method == "session/set_mode") return set_mode(text_of(message.params, "modeId"));
    if (message.method == "session/cancel") return Json::object();
    if (is_busy_)
      return fail(Code::conflict, "this session is still at work", "Wait for its answer, or cancel it.");
    TENON_CHECK(take_up(message.method == "session/load"));
    return state(id_);
  }

  /// A new session has no thread yet, so the database need not open.
  Result<Json> state(const std::optional<std::string>& thread) {
    const std::scoped_lock lock(mutex_);
    TENON_TRY(is_auto, turns_auto_ ? *turns_auto_ : call_.use(agent::is_auto, {thread}));
    Json listed = Json::array();
    for (const NamedMode& it : modes)
      listed.push_back({{"id", it.id}, {"name", it.name}, {"description", it.description}});
    return Json{
        {"modes", {{"currentModeId", flags_.mode_name(is_auto)}, {"availableModes", std::move(listed)}}}};
  }

  /// It holds from the next message on.
  Result<Json> set_mode(std::string_view id) {
    if (std::ranges::find(modes, id, &NamedMode::id) == modes.end())
      return fail(Code::validation, concat("no mode is named '", id, "'"), "Choose one of availableModes.");
    const std::scoped_lock lock(mutex_);
    flags_.take_mode(id);
    turns_auto_ = id == "auto";
    // A run keeps its mode, so the next message must start another.
    parked_.reset();
    return Json::object();
  }

  /// Newest first.
  Result<std::vector<agent::Summary>> own_runs() const {
    TENON_TRY(listed, call_.use(agent::list, {.limit = std::numeric_limits<std::int32_t>::max()}));
    std::erase_if(listed.runs, [&](const agent::Summary& it) { return it.thread != id_; });
    return std::move(listed.runs);
  }

  /// The session has the mode of its last run.
  Result<> take_up(bool replays) {
    TENON_TRY(runs, own_runs());
    if (runs.empty())
      return fail(Code::not_found, concat("this project has no session '", id_, "'"), "Start a new one.");
    Updates updates([this](Json it) { update(std::move(it)); }, call_.instance().root());
    std::string mode;
    std::optional<agent::Outcome> last;
    for (const agent::Summary& run : runs | std::views::reverse) {
      Request request{.kind = "service",
                      .name = std::string(agent::read_service.name),
                      .input = encode(agent::Reading{run.id})};
      request.on_event = [&](const Json& event, std::string_view /*bytes*/) {
        if (text_of(event, "type") == "runStarted") mode = text_of(member(event, "task"), "mode");
        if (text_of(event, "type") == "runFinished")
          last = decode<agent::Outcome>(event).value_or(agent::Outcome());
        if (replays) updates.take(event);
      };
      TENON_CHECK(call_.call(std::move(request)));
    }
    if (last && runs.front().status == agent::Status::parked && last->approval_kind == agent::question_kind)
      await_answer(*last, replays ? &updates : nullptr);
    const std::scoped_lock lock(mutex_);
    flags_.read_only = flags_.read_only || (!flags_.propose && mode == name_of(agent::Mode::read_only));
    flags_.propose = !flags_.read_only && (flags_.propose || mode == name_of(agent::Mode::propose));
    return {};
  }

  void finish_turn(const rpc::Message& message) {
    Updates updates([this](Json it) { update(std::move(it)); }, call_.instance().root(),
                    [this](std::string_view name, const Json& input) {
                      return call_
                          .call<std::string>(agent::preview_kind, name, input,
                                             {.caller = Narrowing{.audience = Audience::agent}})
                          .value_or("");
                    });
    const auto reason = is_cancelled_ ? "" : prompt(member(message.params, "prompt"), updates);
    const bool was_cancelled = is_cancelled_;
    is_busy_ = false;
    wire_.write(rpc::response(message.id,
                              reason || was_cancelled
                                  ? rpc::Outcome(Json{{"stopReason", was_cancelled ? "cancelled" : *reason}})
                                  : as_fault(reason.error())));
  }

  /// Gives ACP's reason for the turn's end.
  Result<std::string> prompt(const Json& blocks, Updates& updates) {
    TENON_TRY(given, prompt_in(call_, blocks));
    if (has(std::array{"/diff", "/undo", "/undo --partial", "/undo --force"}, given.words))
      return tend_changes(given.words, updates).map([] { return "end_turn"; });
    std::unique_lock lock(mutex_);
    const auto parked = std::exchange(parked_, std::nullopt);
    lock.unlock();
    if (parked && !given.words.starts_with('/') && given.attachments.empty() &&
        call_.use(agent::decide, {.id = *parked->approval, .approved = true, .reason = given.words}))
      return follow(agent::resume.name, encode(agent::Resuming{parked->run}), updates);
    TENON_TRY(command, runs::expand_command(call_, given.words));
    lock.lock();
    TENON_TRY(task, flags_.task(command.value_or(given.words), Lane::conversation));
    task.is_auto = turns_auto_;
    lock.unlock();
    task.attachments = std::move(given.attachments);
    task.compacts = given.words == "/compact";
    const auto open = call_.instance().start_folder().lexically_relative(call_.instance().root());
    if (open != "." && !task.compacts)
      task.attachments.push_back({.text = concat("The user's editor shows the folder ", open.native(),
                                                 "/. Paths in their message start there.")});
    return follow(agent::run_service.name, encode(task), updates);
  }

  Result<> tend_changes(const std::string& command, const Updates& updates) const {
    const bool undoes = command != "/diff";
    TENON_TRY(runs, own_runs());
    for (const agent::Summary& run : runs) {
      TENON_TRY(patch, call_.use(agent::patch, {run.id}));
      if (patch.changed.empty() || run.status == agent::Status::undone) continue;
      const agent::Undoing wanted{run.id, false, command.ends_with("--partial"),
                                  command.ends_with("--force")};
      TENON_TRY(undone, undoes ? call_.use(agent::undo, wanted) : workspace::Undone());
      // As with a proposal.
      if (undoes && undone.restored.empty() && undone.conflicts.empty() && undone.skipped.empty()) continue;
      updates.say(undoes ? concat("Files restored: ", undone.restored.size(), '.')
                         : concat("````diff\n", patch.text, "````\n"));
      return {};
    }
    updates.say("This session has changed nothing.");
    return {};
  }

  Result<std::string> follow(std::string_view service, Json input, Updates& updates) {
    std::mutex showing;
    last_stop_.clear();
    Request request{.kind = "service", .name = std::string(service), .input = std::move(input)};
    request.on_start = [this](tenon_call started) {
      run_ = started;
      if (is_cancelled_) call_.cancel(started);
    };
    request.on_event = [&](const Json& event, std::string_view /*bytes*/) {
      const std::scoped_lock lock(showing);
      note(event);
      updates.take(event);
    };
    request.on_question = [this](const Json& question) { return editor_.ask(question); };
    TENON_TRY(outcome, call_.call(std::move(request)).and_then([](Reply it) {
      return decode<agent::Outcome>(std::move(it.json));
    }));
    if (outcome.approval_kind == agent::question_kind) {
      await_answer(outcome, &updates);
    } else if (last_stop_ == "refusal" ||
               (last_stop_ == "length" && outcome.status == agent::Status::stopped)) {
      return last_stop_ == "length" ? "max_tokens" : "refusal";
    } else if (outcome.status == agent::Status::failed || outcome.status == agent::Status::parked) {
      return fail(Code::unavailable, outcome.reason.value_or(""), outcome.hint.value_or(""));
    }
    return outcome.status == agent::Status::stopped     ? "max_turn_requests"
           : outcome.status == agent::Status::cancelled ? "cancelled"
                                                        : "end_turn";
  }

  /// `updates`, if given, show the question.
  void await_answer(const agent::Outcome& asking, const Updates* updates) {
    const std::string reason = asking.reason.value_or("");
    if (updates != nullptr) updates->say(concat("\n\n", reason.substr(reason.find(':') + 1)));
    const std::scoped_lock lock(mutex_);
    parked_ = asking;
  }

  void note(const Json& event) {
    const auto type = text_of(event, "type");
    if (event.contains("stop")) last_stop_ = text_of(event, "stop");
    if (type == "approvalRequested")
      editor_.note_call(std::string(text_of(member(event, "approval"), "id")), call_id_in(event));
    if (is_true(event, "auto")) update({{"sessionUpdate", "current_mode_update"}, {"currentModeId", "auto"}});
    // From here on the thread has it, unless the user has chosen again meanwhile.
    const std::scoped_lock lock(mutex_);
    if (type == "runStarted" && encode(turns_auto_) == member(member(event, "task"), "auto"))
      turns_auto_.reset();
  }

  void cancel() {
    is_cancelled_ = true;
    if (run_ != 0) call_.cancel(run_);
    editor_.give_up();
  }

  void update(Json what) {
    wire_.write(rpc::notification("session/update", {{"sessionId", id_}, {"update", std::move(what)}}));
  }

  const std::string id_;
  /// For the next two, and `parked_`.
  std::mutex mutex_;
  runs::RunFlags flags_;
  std::optional<bool> turns_auto_;
  Call& call_;
  Wire wire_;
  Editor editor_;
  /// It has asked the user something, which their next message answers.
  std::optional<agent::Outcome> parked_;
  /// Why the model's last step ended.
  std::string last_stop_;
  std::atomic<tenon_call> run_ = 0;
  std::atomic<bool> is_busy_ = false;
  std::atomic<bool> is_cancelled_ = false;
  std::jthread turn_;
};

}  // namespace

Result<> serve_session(const std::string& id, const runs::RunFlags& flags, Call& call) {
  Session(id, flags, call).serve();
  return {};
}

}  // namespace tenon::acp
