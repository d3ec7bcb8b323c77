#include "attendance.hpp"

#include "narration.hpp"
#include "question.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/paths.hpp"
#include "tenon/support/quoting.hpp"
#include "terminal/keyboard.hpp"
#include "terminal/screen.hpp"

namespace tenon::runs {
namespace {

/// One run at the terminal, or in front of a pipe.
class Watch {
 public:
  Watch(Call& call, const Attendance& how)
      : call_(call),
        how_(how),
        narration_(
            [this](std::string_view text) { screen_ ? screen_->say(text) : call_.print(text); },
            [this](std::string_view text) { screen_ ? screen_->remark(text) : call_.print_error(text); },
            {.command = same_command(call.instance()), .brief = how.brief}),
        keyboard_([this](const std::string& text) { screen_ ? screen_->show_typed(text) : void(); },
                  [this](const std::string& line) { steer(line); }) {
    if (Screen::is_possible(call)) screen_.emplace(call);
  }
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() {
    if (how_.typed != nullptr) how_.typed->unfinished = keyboard_.stop();
  }

  std::optional<Json> context() const {
    return screen_ ? std::optional<Json>(Json{{"tenon", {{agent::watched_key, true}}}}) : std::nullopt;
  }

  void take(const Json& event) {
    const auto type = text_of(event, "type");
    if ((type == "runStarted" || type == "runResumed") && run_.empty()) {
      run_ = text_of(event, "runId");
      // A diff and JSON must stay as they are.
      if (const Json& task = member(event, "task");
          text_of(task, "mode") == "propose" || task.contains("outputSchema"))
        screen_.reset();
      if (how_.typed != nullptr) keyboard_.start();
    }
    if (text_of(event, "source") == "steering" && how_.typed != nullptr) {
      const std::scoped_lock lock(steering_);
      auto& lines = how_.typed->lines;
      if (const auto taken = std::ranges::find_if(lines, steers); taken != lines.end()) lines.erase(taken);
    }
    if (screen_ && type == "output") screen_->show_output(text_of(event, "text"));
    if (screen_ && type == "callFinished") screen_->end_output();
    if (type != "runFinished") narration_.take(event);
  }

  void take_outcome(const agent::Outcome& outcome) { narration_.take_outcome(outcome); }

  std::optional<Result<Reply>> answer(const Json& question) {
    const auto type = text_of(question, "type");
    if (type != "runApproval" && type != "input") return std::nullopt;
    const std::scoped_lock one_at_a_time(asking_);
    await_end_of_line();
    keyboard_.stop();
    const auto lent = screen_ ? screen_->lend() : nullptr;
    const auto ask = [&](const agent::Approval& it) {
      return ask_at_terminal(call_, it, how_.interruption).map(encode<agent::Decision>);
    };
    auto given =
        type == "input" ? call_.use(host::ask, question) : decode<agent::Approval>(question).and_then(ask);
    if (how_.typed != nullptr) keyboard_.start();
    return given.map([](Json it) { return Reply{std::move(it)}; });
  }

 private:
  /// A command of the chat waits for the run's end.
  static bool steers(const std::string& line) { return !line.starts_with('/') && !line.starts_with('!'); }

  /// The rest of a line that the user is typing is no answer.
  void await_end_of_line() {
    if (!keyboard_.is_within_a_line()) return;
    const char* words = "A question waits until you end or erase your line.\n";
    screen_ ? screen_->note(words) : call_.print_error(words);
    pollfd interrupted{how_.interruption != nullptr ? how_.interruption->descriptor() : -1, POLLIN};
    while (keyboard_.is_within_a_line() && !call_.cancelled() && ::poll(&interrupted, 1, 20) <= 0) {
    }
  }

  void steer(const std::string& line) {
    std::unique_lock lock(steering_);
    how_.typed->lines.push_back(line);
    lock.unlock();
    // If the run has ended by now, the line becomes the next message.
    if (steers(line)) std::ignore = call_.use(agent::steer, {run_, line});
    if (screen_) screen_->show_typed("");
    if (screen_) screen_->note(concat("Queued: ", one_line(printable(line), 160), '\n'));
  }

  Call& call_;
  const Attendance& how_;
  std::optional<Screen> screen_;
  Narration narration_;
  std::string run_;
  std::mutex steering_;
  std::mutex asking_;
  Keyboard keyboard_;
};

}  // namespace

std::string same_command(const Instance& instance) {
  std::string command = "tenon";
  std::error_code ignored;
  if (!lies_in(std::filesystem::current_path(ignored).native(), instance.root().native()))
    command += concat(" -C ", shell_word(instance.start_folder().native()));
  for (const std::filesystem::path file : instance.settings_files()) {
    const bool found_anyway = (file.filename() == "tenon.json" || file.filename() == ".brass-agent.json") &&
                              (file.parent_path() == instance.host_folder("settings") ||
                               lies_in(instance.start_folder().native(), file.parent_path().native()));
    if (!found_anyway) command += concat(" --config ", shell_word(file.native()));
  }
  return command;
}

Result<agent::Outcome> attend(Call& call, std::string_view service, Json input, const Attendance& how) {
  Watch watch(call, how);
  Request request{
      .kind = "service", .name = std::string(service), .input = std::move(input), .on_start = how.on_start};
  request.options.context = watch.context();
  request.on_event = [&](const Json& event, std::string_view /*bytes*/) {
    call.wants_text() ? watch.take(event) : call.emit(event);
  };
  if (has_a_person(call)) request.on_question = [&](const Json& question) { return watch.answer(question); };
  TENON_TRY(reply, call.call(std::move(request)));
  TENON_TRY(outcome, decode<agent::Outcome>(std::move(reply.json)));
  // Not from the event, whose diff would not apply if a key was hidden in it.
  if (call.wants_text()) watch.take_outcome(outcome);
  return std::move(outcome);
}

Result<agent::Outcome> attend_whole(Call& call, std::string_view service, Json input) {
  TENON_TRY(outcome, attend(call, service, std::move(input)));
  if (outcome.status != agent::Status::completed) call.set_status(1);
  return std::move(outcome);
}

}  // namespace tenon::runs
