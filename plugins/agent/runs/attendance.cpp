#include "attendance.hpp"

#include "narration.hpp"
#include "question.hpp"
#include "tenon/support/paths.hpp"
#include "tenon/support/quoting.hpp"

namespace tenon::runs {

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
  Narration narration([&](std::string_view text) { call.print(text); },
                      [&](std::string_view text) { call.print_error(text); },
                      {.command = same_command(call.instance()), .brief = how.brief});
  Request request{
      .kind = "service", .name = std::string(service), .input = std::move(input), .on_start = how.on_start};
  request.on_event = [&](const Json& event, std::string_view /*bytes*/) {
    if (!call.wants_text()) return call.emit(event);
    if (text_of(event, "type") != "runFinished") narration.take(event);
  };
  if (has_a_person(call)) {
    request.on_question = [&](const Json& question) -> std::optional<Result<Reply>> {
      if (text_of(question, "type") != "runApproval") return std::nullopt;
      return decode<agent::Approval>(question)
          .and_then([&](const agent::Approval& approval) {
            return ask_at_terminal(call, approval, how.interruption);
          })
          .map([](const agent::Decision& decision) { return Reply{encode(decision)}; });
    };
  }
  TENON_TRY(reply, call.call(std::move(request)));
  TENON_TRY(outcome, decode<agent::Outcome>(std::move(reply.json)));
  // Not from the event, whose diff would not apply if a key was hidden in it.
  if (call.wants_text()) narration.take_outcome(outcome);
  return std::move(outcome);
}

Result<agent::Outcome> attend_whole(Call& call, std::string_view service, Json input) {
  TENON_TRY(outcome, attend(call, service, std::move(input)));
  if (outcome.status != agent::Status::completed) call.set_status(1);
  return std::move(outcome);
}

}  // namespace tenon::runs
