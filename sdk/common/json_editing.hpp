// Changes the text of a settings file, which must be valid JSON with comments. Its comments, order and layout
// stay.
#pragma once

#include "tenon/json.hpp"

namespace tenon::json_editing {

/// Gives a text that is empty, or has only comments, an object to add to.
inline void add_missing_object(std::string& text) {
  if (parse_json(text + "\n{}", "", {.comments = true})) text += text.empty() ? "{}\n" : "\n{}\n";
}

/// Offsets in the text.
struct Member {
  std::string name;
  std::size_t start = 0;
  std::size_t value = 0;
  std::size_t end = 0;
};

/// Past white space and comments.
inline std::size_t next_token(std::string_view text, std::size_t at) {
  // As in the parser, a NUL ends a line's comment.
  constexpr std::string_view blank(" \t\r\n\0", 5);
  while ((at = text.find_first_not_of(blank, at)) < text.size() && text[at] == '/')
    at = text[at + 1] == '/' ? text.find_first_of(blank.substr(2), at) : text.find("*/", at + 2) + 2;
  return std::min(at, text.size());
}

inline std::size_t end_of_value(std::string_view text, std::size_t at) {
  for (int depth = 0;; at = next_token(text, at)) {
    const char first = text[at++];
    if (first == '"') {
      while (text[at] != '"') at += text[at] == '\\' ? 2 : 1;
      ++at;
    } else if (first == '{' || first == '[') {
      ++depth;
    } else if (first == '}' || first == ']') {
      --depth;
    } else if (depth == 0) {
      at = text.find_first_of(",}/ \t\r\n", at);
    }
    if (depth == 0) return at;
  }
}

inline std::vector<Member> members_at(std::string_view text, std::size_t brace) {
  std::vector<Member> members;
  for (std::size_t at = next_token(text, brace + 1); text[at] == '"';) {
    const std::size_t after_name = end_of_value(text, at);
    const std::size_t value = next_token(text, next_token(text, after_name) + 1);
    members.push_back(
        {parse_json(text.substr(at, after_name - at)).value_or(""), at, value, end_of_value(text, value)});
    at = next_token(text, members.back().end);
    if (text[at] == ',') at = next_token(text, at + 1);
  }
  return members;
}

/// As the first member, where no comment can be parted from what it speaks of.
inline void insert_member(std::string& text, std::size_t brace, const std::string& name, const Json& value,
                          int depth) {
  const std::string line = '\n' + std::string(std::size_t{2} * depth, ' ');
  const bool alone = members_at(text, brace).empty();
  text.insert(brace + 1,
              concat(line, dump(name), ": ", join(split(dump(value, 2), '\n'), line), alone ? "" : ",",
                     text[brace + 1] == '}' ? line.substr(0, line.size() - 2) : ""));
}

inline void erase_member(std::string& text, std::size_t brace, const std::string& name) {
  const auto members = members_at(text, brace);
  const auto gone = std::ranges::find(members, name, &Member::name);
  const bool last = gone + 1 == members.end();
  if (!last) text.erase(next_token(text, gone->end), 1);
  // The line break before it stays where a comment needs it.
  const bool owns_lines = text.find_first_of("\r\n", gone->end) == text.find_first_not_of(" \t", gone->end);
  const std::size_t start = owns_lines ? text.find_last_not_of(" \t\r\n", gone->start - 1) + 1 : gone->start;
  text.erase(start, gone->end - start);
  if (last && gone != members.begin()) text.erase(next_token(text, (gone - 1)->end), 1);
}

/// Adds `item` at the start of the list that `keys` lead to, and makes what is missing on the way. What is
/// there must be null or of the right type.
inline void insert_item(std::string& text, const std::vector<std::string>& keys, const Json& item) {
  std::size_t at = next_token(text, 0);
  for (std::size_t depth = 0; depth < keys.size(); ++depth) {
    const auto members = members_at(text, at);
    const auto found = std::ranges::find(members, keys[depth], &Member::name);
    if (found != members.end() && text[found->value] != 'n') {
      at = found->value;
      continue;
    }
    Json value = Json::array({item});
    for (auto inner = keys.size() - 1; inner > depth; --inner) value = Json::object({{keys[inner], value}});
    if (found == members.end())
      return insert_member(text, at, keys[depth], value, static_cast<int>(depth) + 1);
    text.replace(found->value, found->end - found->value, dump(value));
    return;
  }
  text.insert(at + 1, concat(dump(item), text[next_token(text, at + 1)] == ']' ? "" : ", "));
}

/// Takes one string out of the list of strings that `keys` lead to. That list must be there.
inline void erase_item(std::string& text, const std::vector<std::string>& keys, const Json& item) {
  std::size_t at = next_token(text, 0);
  for (const std::string& key : keys) {
    const auto members = members_at(text, at);
    at = std::ranges::find(members, key, &Member::name)->value;
  }
  // At the bracket or the comma before each item.
  for (std::size_t start = next_token(text, at + 1); text[start] == '"'; start = next_token(text, at + 1)) {
    const std::size_t end = end_of_value(text, start);
    const std::size_t after = next_token(text, end);
    if (parse_json(text.substr(start, end - start)) == item) {
      const bool last = text[after] != ',';
      if (!last) text.erase(after, 1);
      text.erase(start, end - start);
      if (last && text[at] == ',') text.erase(at, 1);
      return;
    }
    if (text[after] != ',') return;
    at = after;
  }
}

}  // namespace tenon::json_editing
