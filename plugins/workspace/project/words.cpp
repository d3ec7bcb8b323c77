#include "words.hpp"

#include "common/workspace_members.hpp"

namespace tenon::project {

Words name_segments(std::string_view name) {
  const std::string lowered = lower_case(name);
  const auto segments = words_in(lowered, " \t:-_./=,+@\"'!");
  return {segments.begin(), segments.end()};
}

bool is_among(std::string_view word, std::string_view list) {
  if (word.empty() || contains(word, " ")) return false;
  for (auto at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    const auto end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

bool any_among(const Words& words, std::string_view list) {
  return std::ranges::any_of(words, [&](const auto& word) { return is_among(word, list); });
}

std::string one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, '?');
  return text;
}

}  // namespace tenon::project
