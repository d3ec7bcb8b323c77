#include "narration.hpp"

#include "tenon/support/encoding.hpp"

namespace tenon::runs {
namespace {

constexpr std::size_t line_bytes = 160;
constexpr std::size_t most_listed = 10;

std::string counted(std::uint64_t count, std::string_view what) {
  return concat(count, ' ', what, count == 1 ? "" : "s");
}

std::string listed(std::string_view title, const std::vector<std::string>& items) {
  if (items.empty()) return {};
  std::string text = concat(title, '\n');
  for (std::size_t i = 0; i < std::min(items.size(), most_listed); ++i)
    text += concat("  ", one_line(items[i], line_bytes), '\n');
  return items.size() > most_listed ? concat(text, "  and ", items.size() - most_listed, " more\n") : text;
}

std::string checklist_of(const Json& items) {
  std::string text;
  for (const Json& it : items) {
    const auto status = text_of(it, "status");
    text += concat("\n  [",
                   status == "completed"     ? 'x'
                   : status == "in_progress" ? '>'
                   : status == "cancelled"   ? '-'
                                             : ' ',
                   "] ", one_line(text_of(it, "text"), line_bytes));
  }
  return text;
}

/// An error says first what it is, and a command last.
std::string failure_words(std::string_view text) {
  constexpr std::size_t most_lines = 8;
  const auto lines = split(trim(text), '\n');
  const auto count = std::min(lines.size(), most_lines);
  std::vector<std::string> shown;
  for (const auto line :
       text.starts_with("error (") ? std::span(lines).first(count) : std::span(lines).last(count))
    shown.emplace_back(utf8_prefix(line, 2 * line_bytes));
  return join(shown, "\n    ");
}

}  // namespace

std::string call_words(std::string_view name, const Json& input) {
  if (name == "todo") return concat(name, checklist_of(member(input, "items")));
  for (const char* key : {"command", "pattern", "path", "url", "query", "question"}) {
    if (member(input, key).is_string()) return concat(name, ' ', one_line(text_of(input, key), line_bytes));
  }
  return input.empty() ? std::string(name) : concat(name, ' ', one_line(dump(input), line_bytes / 2));
}

std::string one_line(std::string_view text, std::size_t most) {
  text = trim(text);
  const auto shown = utf8_prefix(text.substr(0, text.find('\n')), most);
  return concat(shown, shown.size() < text.size() ? " ..." : "");
}

std::string build_output_words(const agent::BuildOutput& output) {
  return concat(counted(output.files, "file"), " (", one_line(join(output.places, ", "), line_bytes), ')');
}

std::string usage_words(const model::Usage& usage) {
  std::array<char, 32> cost{};
  if (usage.cost) std::snprintf(cost.data(), cost.size(), ", cost %.4f", *usage.cost);
  if (usage.input + usage.output == 0) return cost.data();
  return concat(", ", usage.input, " tokens in",
                usage.cache_read != 0 ? concat(" (", usage.cache_read, " cached)") : "", " and ",
                usage.output, " out", cost.data());
}

void Narration::say(std::string_view text) {
  if (text.empty()) return;
  (proposing_ ? remarks_ : answer_)(printable(text));
  line_open_ = !text.ends_with('\n');
}

void Narration::remark(std::string_view line) {
  if (line_open_) say("\n");
  if (!line.empty()) remarks_(concat(printable(line), line.ends_with('\n') ? "" : "\n"));
}

void Narration::take_message(const Json& event) {
  const auto message = decode<model::Message>(member(event, "message")).value_or(model::Message{});
  const auto source = text_of(event, "source");
  if (source == "model" && !options_.live) say(message.text());
  if (source == "model") return remark("");
  if (source == "checks") return remark("The failures go back to the model.");
  if (source == "note" || source == "objection") {
    for (const model::Part& part : message.parts) remark(split(part.text, '\n').front());
    return;
  }
  if (source == "nudge") return remark("That is neither an answer nor a call, so the model is asked again.");
  if (source == "format") return remark("The answer does not pass its schema, and goes back to the model.");
  if ((source != "user" || !options_.live) && !message.parts.empty())
    remark(concat("User: ", message.parts.back().text));
}

void Narration::take_result(const Json& event) {
  const Json& result = member(event, "parts").empty() ? event : event["parts"][0];
  if (is_true(result, "error"))
    remark(concat("  ", text_of(event, "name"), ": ", failure_words(text_of(result, "text"))));
}

void Narration::take_outcome(const agent::Outcome& outcome) {
  remark("");
  // It must apply as it is, so nothing in it is replaced.
  if (proposing_) answer_(outcome.diff.value_or(""));
  std::vector<std::string> changed;
  changed.reserve(outcome.changed.size());
  for (const workspace::Changed& file : outcome.changed) {
    if (!file.build_output) changed.push_back(concat(name_of(file.effect), ' ', file.path));
  }
  remark(listed(proposing_ ? "Proposed, and not applied:" : "Files:", changed));
  if (outcome.build_output) remark(concat("Build output: ", build_output_words(*outcome.build_output)));
  if (outcome.validation) {
    remark(listed("New failures:", outcome.validation->new_failures));
    remark(listed("Failures that were there before:", outcome.validation->old_failures));
  }
  if (options_.brief && outcome.status == agent::Status::completed) return;
  const auto status =
      outcome.status == agent::Status::checks_failed ? "failed its checks" : name_of(outcome.status);
  remark(concat("Run ", outcome.run, ' ', status, " after ", counted(outcome.steps, "step"),
                usage_words(outcome.usage), outcome.reason ? concat(": ", *outcome.reason) : "."));
  if (outcome.hint) remark(concat("hint: ", *outcome.hint));
  if (outcome.approval && outcome.approval_kind == agent::question_kind) {
    remark(concat("To answer: ", options_.command, " approval answer ", *outcome.approval, " TEXT"));
  } else if (outcome.approval) {
    remark(concat("To go on:  ", options_.command, " approval approve ", *outcome.approval, "\nTo refuse: ",
                  options_.command, " approval reject ", *outcome.approval, " --reason WHY"));
  } else if (!options_.brief &&
             has(std::array{agent::Status::cancelled, agent::Status::stopped, agent::Status::failed},
                 outcome.status)) {
    remark(concat("To go on: ", options_.command, " history resume ", outcome.run));
  }
}

void Narration::take(const Json& event) {
  const auto type = text_of(event, "type");
  if (type == "textDelta") return say(text_of(event, "text"));
  if (type == "message") return take_message(event);
  if (type == "callStarted")
    return remark(concat("> ", call_words(text_of(event, "name"), member(event, "input"))));
  for (const Json& child : member(event, "children"))
    remark(concat("  run ", text_of(child, "runId"), " of ", text_of(child, "agent"), ": ",
                  text_of(child, "status")));
  if (type == "callFinished") return take_result(event);
  if (type == "progress") return remark(concat("  ", text_of(event, "message")));
  if (type == "compacted") return remark("The history was summarised, to fit the model's context.");
  if (type == "undone") return remark("Its changes were undone.");
  if (type == "redone") return remark("Its changes were brought back.");
  if (type == "runStarted" || type == "runResumed") {
    proposing_ = text_of(member(event, "task"), "mode") == "propose";
    if (is_true(event, "simulated")) remark(concat(text_of(event, "model"), " is a stand-in, and no model."));
  } else if (type == "retry") {
    remark(concat("Trying again in ", dump(member(event, "waitMs")),
                  " ms: ", one_line(text_of(event, "message"), 2 * line_bytes)));
  } else if (type == "approvalAnswered" && !options_.live) {
    remark(concat(is_true(event, "approved") ? "  approved " : "  rejected ", text_of(event, "reason")));
  } else if (type == "checked") {
    const auto status = text_of(member(event, "report"), "status", "could not run");
    if (status == "nothing_ran" && text_of(event, "phase") == "before") return;
    const Json& checks = member(member(event, "report"), "checks");
    const bool some_ran =
        std::ranges::any_of(checks, [](const Json& it) { return text_of(it, "status") == "passed"; });
    remark(concat("Checks ", text_of(event, "phase"), " the changes: ",
                  status != "nothing_ran" ? status
                  : some_ran              ? "not all ran"
                                          : "nothing ran"));
    for (const Json& check : checks) {
      if (check.contains("missingProgram"))
        remark(concat("  `", text_of(check, "command"), "` did not run: ", text_of(check, "missingProgram"),
                      " is not installed"));
    }
  } else if (type == "runFinished") {
    if (const auto outcome = decode<agent::Outcome>(event)) take_outcome(*outcome);
  }
}

}  // namespace tenon::runs
