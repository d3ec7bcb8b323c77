#include "rules/git_config.hpp"

#include "tenon/support/text.hpp"

namespace tenon::workspace {
namespace {

char take_letter(std::string_view& text) {
  if (text.starts_with("\r\n")) text.remove_prefix(1);
  if (text.empty()) return '\n';
  const char letter = text.front();
  text.remove_prefix(1);
  return letter;
}

std::string_view take_until(std::string_view& text, std::string_view stops) {
  const auto taken = text.substr(0, text.find_first_of(stops));
  text.remove_prefix(taken.size());
  return taken;
}

std::string take_section(std::string_view& text) {
  std::string section = lower_case(take_until(text, " \t.\"]\n"));
  bool quoted = false;
  for (char letter = take_letter(text); letter != '\n' && (quoted || letter != ']');
       letter = take_letter(text)) {
    if (letter == '\\') take_letter(text);
    if (letter == '"') quoted = !quoted;
  }
  return section;
}

std::string take_value(std::string_view& text) {
  std::string value;
  std::size_t kept = 0;  // Unquoted space at the end is dropped.
  bool quoted = false;
  for (char letter = take_letter(text); letter != '\n'; letter = take_letter(text)) {
    if (!quoted && (letter == '#' || letter == ';')) {
      take_until(text, "\n");
    } else if (!quoted && (letter == ' ' || letter == '\t')) {
      if (!value.empty()) value += letter;
    } else {
      if (letter == '"') {
        quoted = !quoted;
      } else if (letter != '\\') {
        value += letter;
      } else if (const char escaped = take_letter(text); escaped != '\n') {
        const auto known = std::string_view("ntb").find(escaped);
        value += known == std::string_view::npos ? escaped : "\n\t\b"[known];
      }
      kept = value.size();
    }
  }
  return value.substr(0, kept);
}

}  // namespace

std::vector<GitSetting> parse_git_config(std::string_view text) {
  std::vector<GitSetting> settings;
  std::string section;
  while (!text.empty()) {
    const std::string name = lower_case(trim(take_until(text, "[=#;\n")));
    const char mark = take_letter(text);
    if (mark == '[') section = take_section(text);
    if (mark == '=') settings.push_back({concat(section, '.', name), take_value(text)});
    if (mark == '#' || mark == ';') take_until(text, "\n");
  }
  return settings;
}

}  // namespace tenon::workspace
