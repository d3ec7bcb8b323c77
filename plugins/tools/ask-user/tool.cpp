// The tool `ask_user`.
#include "tool.hpp"

#include "tenon/contracts/asking.hpp"
#include "tenon/contracts/programs.hpp"

namespace tenon::ask_user {
namespace {

struct Question {
  std::string question;
  std::vector<std::string> options;
  static constexpr auto fields = tenon::fields(
      field("question", &Question::question, "It must make sense to someone who has not followed your work")
          .not_empty(),
      field("options", &Question::options, "Answers to suggest. The user may give another").defaulted());
};

struct Answer {
  bool answered = false;
  std::optional<std::string> answer;
  static constexpr auto fields =
      tenon::fields(field("answered", &Answer::answered, "False where the user chose not to"),
                    field("answer", &Answer::answer));
};

std::string with_options(const Question& asked) {
  std::string text = asked.question;
  for (std::size_t i = 0; i < asked.options.size(); ++i)
    text += concat("\n  ", i + 1, ". ", asked.options[i]);
  return text;
}

/// A number stands for that option, unless it is one itself.
Answer answer_of(const Question& asked, std::string_view typed) {
  for (std::size_t i = 0; i < asked.options.size() && !has(asked.options, trim(typed)); ++i) {
    if (trim(typed) == concat(i + 1)) return {true, asked.options[i]};
  }
  return {true, std::string(typed)};
}

Result<Answer> ask(const Question& asked, Call& call) {
  const std::string text = with_options(asked);
  if (const Json context = call.info().context;
      context.contains("run") || context.contains(programs::context_key)) {
    // Also with somebody there: they may have just given the answer, to go on with a parked run.
    const bool wait = !asking::caller_answers(call, asking::elicitation_method);
    const auto given =
        call.use(host::ask, {{"type", "runQuestion"}, {"tool", "ask_user"}, {"text", text}, {"wait", wait}});
    if (given) return is_true(*given, "answered") ? answer_of(asked, text_of(*given, "text")) : Answer{};
    if (wait || given.error().code != Code::unavailable) return fail(given.error());
  }
  const Json form{{"type", "object"},
                  {"properties", {{"answer", {{"type", "string"}, {"title", "Answer"}}}}},
                  {"required", {"answer"}}};
  auto elicited = asking::elicit(call, text, form);
  if (!elicited && elicited.error().code == Code::unavailable)
    elicited.error().hint = "Put the question into your own reply, or go on with a stated assumption.";
  TENON_CHECK(elicited);
  return elicited->content ? answer_of(asked, text_of(*elicited->content, "answer")) : Answer{};
}

}  // namespace

void add_tool(Module& module) {
  module.tool("ask_user", "Ask the user a question, and wait for the answer", ask)
      .read_only()
      .prompt("Ask only what you cannot find out or safely assume. The answer may take hours.");
}

}  // namespace tenon::ask_user
