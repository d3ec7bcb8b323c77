#include "scripts/shell_commands.hpp"

#include <utility>

#include "tenon/support/text.hpp"

namespace tenon::project {

std::vector<Words> shell_commands(std::string_view script) {
  std::vector<Words> commands(1);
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
    } else if (quote == 0 && contains(" \t\r\n;&|()`", letter)) {
      end_word();
      if (!contains(" \t\r", letter) && !commands.back().empty()) commands.emplace_back();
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

}  // namespace tenon::project
