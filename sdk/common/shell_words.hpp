// Enough of the shell's grammar to see what a script probably runs. It expands nothing and refuses nothing,
// so it is no ground for allowing a command line: `policy` has the whole grammar for that.
#pragma once

#include <cctype>
#include <utility>

#include "tenon/support/text.hpp"

namespace tenon {

/// The simple commands in `script`, each as its words without their quotes. None is empty. `blanks` end a
/// word, and not its command.
inline std::vector<std::vector<std::string>> shell_commands(std::string_view script,
                                                            std::string_view blanks = " \t\r") {
  std::vector<std::vector<std::string>> commands(1);
  std::string word;
  const auto end_word = [&] {
    if (!word.empty()) commands.back().push_back(std::exchange(word, {}));
  };
  char quote = 0;
  for (std::size_t i = 0; i < script.size(); ++i) {
    const auto letter = script.substr(i, 1);
    if (letter == "\\" && quote != '\'' && i + 1 < script.size()) {
      word += script[++i];
    } else if (quote == 0 ? contains("\"'", letter) : script[i] == quote) {
      quote = quote == 0 ? script[i] : '\0';
    } else if (quote == 0 && (contains(blanks, letter) || contains("\n;&|()`", letter))) {
      end_word();
      if (!contains(blanks, letter) && !commands.back().empty()) commands.emplace_back();
    } else if (quote == 0 && letter == "#" && word.empty()) {
      i = std::min(script.find('\n', i), script.size()) - 1;
    } else {
      word += letter;
    }
  }
  end_word();
  if (commands.back().empty()) commands.pop_back();
  return commands;
}

/// A script's name in lower case, with a space at each hump: "lint fix:all" for lintFix:all.
inline std::string spaced_at_humps(std::string_view name) {
  std::string spaced;
  for (const unsigned char letter : name) {
    if (std::isupper(letter) != 0 && !spaced.empty() &&
        std::islower(static_cast<unsigned char>(spaced.back())) != 0)
      spaced += ' ';
    spaced += static_cast<char>(letter);
  }
  return lower_case(spaced);
}

}  // namespace tenon
