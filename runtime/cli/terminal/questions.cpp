#include "cli/terminal/questions.hpp"

namespace tenon::runtime {
namespace {

std::string approval_prompt(const Json& question, bool yes_by_default, Style style) {
  const Json& details = member(question, "details");
  const auto preview = details.contains("preview") ? std::string(text_of(details, "preview"))
                                                   : render_result(member(question, "input"), Json(), {});
  std::string text =
      concat("The ", text_of(question, "kind"), " '", text_of(question, "name"), "' needs your approval");
  if (details.contains("risk")) text += concat(" (risk: ", text_of(details, "risk"), ')');
  if (!text_of(question, "reason").empty()) text += concat(": ", text_of(question, "reason"));
  return concat(
      style.bold(printable(text)), '\n', printable(preview),
      preview.empty() || preview.ends_with('\n') ? "" : "\n",
      style.bold(is_true(details, "forProject") ? "Allow it? y: once, p: always in this project [y/N/p] "
                 : yes_by_default               ? "Allow it? [Y/n] "
                                                : "Allow it? [y/N] "));
}

Reply approve(const Json& question, Style style, const Dialogue& prompt) {
  const bool yes_by_default = text_of(member(question, "details"), "defaultAnswer") == "approve";
  const auto word = lower_case(prompt(approval_prompt(question, yes_by_default, style)).value_or("no"));
  if (is_true(member(question, "details"), "forProject") && (word == "p" || word == "project"))
    return Reply{{{"approved", true}, {"project", true}}};
  return Reply{{{"approved", word == "y" || word == "yes" || (word.empty() && yes_by_default)}}};
}

bool is_form(const Json& need) {
  return text_of(need, "method") == "elicitation/create";
}

}  // namespace

std::optional<Result<Reply>> ask_person(const Json& question, Style style, const Dialogue& prompt) {
  const auto type = text_of(question, "type");
  if (type == "approval") return approve(question, style, prompt);
  if (type == "inputOffered") return Reply{is_form(question)};
  const Json& needs = member(question, "needs");
  if (type != "input" || !std::ranges::all_of(needs, is_form)) return {};
  Json answers = Json::object();
  for (const auto& [name, need] : needs.items()) answers[name] = fill_in_form(member(need, "params"), prompt);
  return Reply{std::move(answers)};
}

}  // namespace tenon::runtime
