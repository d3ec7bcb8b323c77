#include "search/odd_bytes.hpp"

#include "tenon/support/encoding.hpp"
#include "tenon/support/text.hpp"
#include "text/document.hpp"

namespace tenon::files {
namespace {

/// Classes nest, and a `]` in the first place is a member.
std::size_t class_size(std::string_view rest) {
  int depth = 0;
  for (std::size_t i = 0; i < rest.size(); ++i) {
    if (rest[i] == '\\') {
      ++i;
    } else if (rest[i] == '[') {
      ++depth;
      if (rest.substr(i + 1).starts_with('^')) ++i;
      if (rest.substr(i + 1).starts_with(']')) ++i;
    } else if (rest[i] == ']' && --depth == 0) {
      return i + 1;
    }
  }
  return rest.size();
}

std::string_view take_element(std::string_view& rest) {
  const std::size_t size = rest.front() == '['    ? class_size(rest)
                           : rest.front() == '\\' ? 2
                                                  : std::max<std::size_t>(1, utf8_character_size(rest));
  const auto element = rest.substr(0, size);
  rest.remove_prefix(element.size());
  return element;
}

/// A class that shuts out some characters beyond ASCII must not take them byte by byte.
bool takes_any_character(std::string_view element) {
  if (element == "." || element == "\\S" || element == replacement_character) return true;
  const auto names = [&](const char* escape) { return contains(element, escape); };
  return element.starts_with("[^") && is_ascii(element) &&
         std::ranges::none_of(std::array{"\\w", "\\W", "\\S", "\\D", "\\p", "\\P", "\\u", "\\U", "\\x{"},
                              names);
}

bool repeats_freely(std::string_view rest) {
  return rest.starts_with('*') || rest.starts_with('+') || rest.starts_with("{0,") || rest.starts_with("{1,");
}

}  // namespace

std::string matching_odd_bytes(std::string_view pattern) {
  std::string widened;
  bool after_one = false;
  while (!pattern.empty()) {
    const auto element = take_element(pattern);
    if (!takes_any_character(element)) {
      widened += element;
      after_one &= element == "(" || element == ")";
      continue;
    }
    // Where characters are counted, the later bytes of a real one must not count as further ones.
    const bool counts = !repeats_freely(pattern) && element != replacement_character;
    const bool only_first_bytes = counts && (after_one || pattern.starts_with('{'));
    widened += concat("(?:", element, "|(?-u:[", only_first_bytes ? "\\xC0" : "\\x80", "-\\xFF]))");
    after_one = counts;
  }
  return widened;
}

std::string as_expression(std::string_view literal) {
  std::string expression;
  for (const char letter : literal) {
    if (contains("\\.+*?()|[]{}^$", std::string_view(&letter, 1))) expression += '\\';
    expression += letter;
  }
  return expression;
}

}  // namespace tenon::files
