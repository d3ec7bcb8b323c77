#include "shell/syntax.hpp"

#include <array>

#include "common/shell_words.hpp"
#include "shell/parser.hpp"
#include "tenon/support/quoting.hpp"
#include "tenon/support/text.hpp"

namespace tenon::policy {
namespace {

/// Bash runs the lines before a syntax error, so a deny rule must still find its command.
void add_apparent_commands(std::string_view text, Script& script) {
  static constexpr std::array keywords{"!",    "{",     "if",    "then", "elif",
                                       "else", "while", "until", "do",   "time"};
  // The error may be a quote that is not closed, so neither a quote nor a # may hide what follows it.
  std::string bare;
  for (const char letter : text) {
    if (letter == '#') bare += '\\';
    if (!contains("'\"\\", {&letter, 1})) bare += letter == 0 ? '\n' : letter;
  }
  for (const auto& command : shell_commands(bare, " \t<>")) {
    Words& words = script.commands.emplace_back().words;
    for (const std::string& word : command) {
      if (!words.empty() || !(has(keywords, word) || contains(word, "="))) words.push_back(Word::of(word));
    }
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
