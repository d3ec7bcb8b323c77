#include "rules/rule.hpp"

#include <algorithm>

#include "tenon/support/text.hpp"

namespace tenon::policy {
namespace {

/// Git takes any unique start of a long option, and short ones in clusters.
bool is_spelling_of(std::string_view option, std::string_view word) {
  if (option.starts_with("--")) {
    const auto name = word.substr(0, word.find('='));
    return name.size() > 2 && option.starts_with(name);
  }
  return word.starts_with('-') && !word.starts_with("--") && contains(word, option.substr(1));
}

}  // namespace

bool Rule::allows(const Pattern& pattern, const Words& command) const {
  if (!pattern.covers(command)) return false;
  if (names_only && pattern.has_option_at_wildcard(command)) return false;
  if (admits && !admits(command.back().text)) return false;
  if (except.empty() && only.empty()) return true;
  bool options_ended = false;
  for (std::size_t i = pattern.size(); i < command.size(); ++i) {
    const Word& word = command[i];
    const bool may_be_option =
        word.form == Form::split || word.prefix().empty() || word.text.starts_with('-');
    if (!word.literal() && may_be_option && !options_ended) return false;
    const auto spelt = [&](std::string_view option) { return is_spelling_of(option, word.text); };
    if (only.empty() ? std::ranges::any_of(split(except, ' '), spelt)
                     : word.text.starts_with('-') && !has(split(only, ' '), split(word.text, '=').front()))
      return false;
    options_ended |= word.text == "--";
  }
  return true;
}

Result<Rule> read_rule(std::string_view text, std::string_view origin) {
  const Script script = parse_script(text);
  if (!script.hazards.empty() || script.commands.empty()) {
    const auto reason = script.hazards.empty() ? "it names no command" : script.hazards.front().reason;
    return fail(Code::validation, concat(origin, ": '", text, "' is no shell rule: ", reason),
                "Write a command's words, such as \"git push *\". Variables and redirections always ask.");
  }
  Rule rule{std::string(text), std::string(origin)};
  for (const Command& command : script.commands)
    rule.patterns.push_back(Pattern::with_wildcards(command.words));
  return rule;
}

std::vector<Rule> rules_for_exactly(std::string_view command_line, std::string_view origin) {
  std::vector<Rule> rules;
  for (const Command& command : parse_script(command_line).commands) {
    rules.push_back({spelling(command.words), std::string(origin), {Pattern::exactly(command.words)}});
  }
  return rules;
}

}  // namespace tenon::policy
