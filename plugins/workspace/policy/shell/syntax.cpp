#include "shell/syntax.hpp"

#include <array>
#include <utility>

#include "shell/parser.hpp"
#include "tenon/support/quoting.hpp"
#include "tenon/support/text.hpp"

namespace tenon::policy {
namespace {

/// Bash runs the lines before a syntax error, so a deny rule must still find its command.
void add_apparent_commands(std::string_view text, Script& script) {
  static constexpr std::array keywords{"!",    "{",     "if",    "then", "elif",
                                       "else", "while", "until", "do",   "time"};
  Words words;
  std::string word;
  for (const char letter : concat(text, '\n')) {
    const std::string_view one(&letter, 1);
    if (contains("'\"\\", one)) continue;
    if (!contains(" \t\n;&|()<>`", one) && letter != 0) {
      word += letter;
      continue;
    }
    const bool leading = words.empty() && (has(keywords, word) || contains(word, "="));
    if (!word.empty() && !leading) words.push_back(Word::of(word));
    word.clear();
    if (!contains(" \t<>", one) && !words.empty()) script.commands.push_back({std::exchange(words, {})});
  }
}

}  // namespace

Script parse_script(std::string_view text) {
  Script script;
  try {
    Parser(text, script).whole_script();
  } catch (const Parser::Unparsed&) {
    script.hazards.insert(script.hazards.begin(), {std::string(text), hazards::unparsed});
    add_apparent_commands(text, script);
  }
  std::erase_if(script.commands, [](const Command& command) { return command.words.empty(); });
  return script;
}

std::string spelling(const Words& words) {
  std::string line;
  for (const Word& word : words) {
    if (!line.empty()) line += ' ';
    if (!word.literal() ||
        (!word.text.empty() && word.text.find_first_of(" \t\n;&|<>'\"\\$`") == std::string::npos)) {
      line += word.text;
      continue;
    }
    line += in_single_quotes(word.text);
  }
  return line;
}

}  // namespace tenon::policy
