#include "question.hpp"

#include <termios.h>

#include "common/environment.hpp"
#include "common/previews.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::runs {
namespace {

std::string coloured_diff(std::string_view diff) {
  std::string text;
  for (const auto line : split(diff, '\n')) {
    const char* colour = line.starts_with('+')    ? "\x1b[32m"
                         : line.starts_with('-')  ? "\x1b[31m"
                         : line.starts_with("@@") ? "\x1b[36m"
                                                  : "";
    text += concat(text.empty() ? "" : "\n", colour, line, *colour != '\0' ? "\x1b[0m" : "");
  }
  return text;
}

/// Carriage returns are noise where each changed line of a diff has one. Otherwise they may be the change.
std::string without_shared_returns(std::string_view diff) {
  auto lines = split(diff, '\n');
  for (std::string_view& line : lines) {
    const bool changed = (line.starts_with('+') || line.starts_with('-')) && !line.starts_with("+++ ") &&
                         !line.starts_with("--- ");
    if (changed && !line.ends_with('\r')) return std::string(diff);
    if (line.ends_with('\r')) line.remove_suffix(1);
  }
  return join(lines, "\n");
}

std::string input_text(const Json& input) {
  if (!input.is_object()) return dump(input);
  std::string text;
  for (const auto& [key, value] : input.items()) {
    const std::string shown = value.is_string() ? value.get<std::string>() : dump(value);
    text += concat("  ", key, ": ", join(split(shown, '\n'), "\n    "), '\n');
  }
  return text;
}

Result<std::string> read_line(Call& call, const Wakeup* interruption) {
  const Wakeup cancelled;
  const auto watch = call.on_cancel([&] { cancelled.raise(); });
  std::array<pollfd, 3> watched{{{STDIN_FILENO, POLLIN},
                                 {cancelled.descriptor(), POLLIN},
                                 {interruption != nullptr ? interruption->descriptor() : -1, POLLIN}}};
  std::string line;
  for (char letter = 0; letter != '\n'; line += letter) {
    wait_for_any(watched);
    if (watched[1].revents != 0 || watched[2].revents != 0)
      return fail(Code::cancelled, "the question was cancelled");
    if (::read(STDIN_FILENO, &letter, 1) != 1)
      return fail(Code::unavailable, "the terminal's input has ended");
  }
  return std::string(trim(line));
}

}  // namespace

bool has_a_person(const Call& call) {
  return call.info().caller.transport == "terminal" && ::isatty(STDIN_FILENO) == 1 &&
         ::isatty(STDERR_FILENO) == 1;
}

std::string diff_for_terminal(std::string_view diff) {
  const std::string shown = printable(without_shared_returns(diff));
  return wants_colour() ? coloured_diff(shown) : shown;
}

Result<bool> confirm(Call& call, std::string_view question) {
  ::tcflush(STDIN_FILENO, TCIFLUSH);
  call.print_error(concat(printable(question), " [y/N] "));
  TENON_TRY(line, read_line(call, nullptr));
  return lower_case(line) == "y" || lower_case(line) == "yes";
}

std::string approval_text(const agent::Approval& approval, bool colour) {
  if (approval.kind == agent::question_kind)
    return printable(concat("The agent asks: ", approval.reason, '\n'));
  const Json details = approval.details.value_or(Json());
  const auto risk = text_of(details, "risk");
  const std::string heading =
      printable(concat("The ", approval.kind, " '", approval.name, "' needs your approval",
                       risk.empty() ? "" : concat(" (risk: ", risk, ')'), approval.reason.empty() ? "" : ": ",
                       approval.reason));
  const bool previewed = !text_of(details, "preview").empty();
  const std::string body =
      printable(previewed ? without_shared_returns(text_of(details, "preview")) : input_text(approval.input));
  return concat(
      colour ? concat("\x1b[1m", heading, "\x1b[0m") : heading, '\n',
      is_true(details, agent::preview_changed_key) ? "The files have changed since you were last asked.\n"
                                                   : "",
      colour && previewed ? coloured_diff(body) : body, body.empty() || body.ends_with('\n') ? "" : "\n");
}

Result<agent::Decision> ask_at_terminal(Call& call, const agent::Approval& approval,
                                        const Wakeup* interruption) {
  const Json details = approval.details.value_or(Json());
  const bool yes_by_default = text_of(details, "defaultAnswer") == "approve";
  const bool offers_always = text_of(details, "risk") != "high";
  const bool offers_auto = is_true(details, "undoable");
  const bool offers_project = is_true(details, "forProject");
  const Json& kinds = member(details, "always");
  const std::string covered =
      kinds.is_string()
          ? kinds.get<std::string>()
          : join(decode<std::vector<std::string>>(kinds).value_or(std::vector<std::string>()), ", ");
  // What was typed before the question is no answer to it.
  ::tcflush(STDIN_FILENO, TCIFLUSH);
  call.print_error(approval_text(approval, wants_colour()));
  while (true) {
    call.print_error(
        printable(concat("Allow it? y [NOTE]: once", offers_always ? ", a: always in this thread" : "",
                         offers_always && !covered.empty() ? concat(" (", covered, ')') : "",
                         offers_project ? ", p: always in this project" : "",
                         offers_auto ? ", auto: all that can be undone" : "", ", n [REASON]: no ",
                         yes_by_default ? "[Y/n] " : "[y/N] ")));
    TENON_TRY(line, read_line(call, interruption));
    const auto end = std::min(line.find_first_of(" ,:"), line.size());
    const std::string word = lower_case(line.substr(0, end));
    const std::string words(trim(line.substr(end), " ,:"));
    if (line.empty()) return agent::Decision{.approved = yes_by_default};
    if (word == "n" || word == "no") return agent::Decision{.reason = words};
    if (word == "y" || word == "yes") return agent::Decision{.approved = true, .reason = words};
    // "a moment, please" is no answer.
    if (end < line.size()) continue;
    if (word == "once") return agent::Decision{.approved = true};
    if (offers_auto && word == "auto") return agent::Decision{.approved = true, .turns_auto = true};
    if (offers_project && (word == "p" || word == "project"))
      return agent::Decision{.approved = true, .for_project = true};
    if (offers_always && (word == "a" || word == "always"))
      return agent::Decision{.approved = true, .always = true};
  }
}

}  // namespace tenon::runs
