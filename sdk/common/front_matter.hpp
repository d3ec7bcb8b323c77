// The YAML between two lines of --- at the top of a Markdown file, read as leniently as people write it.
// It links yaml-cpp.
#pragma once

#include <yaml-cpp/yaml.h>

#include "tenon/json.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon {

struct FrontMatter {
  Json fields = Json::object();
  std::string body;
};

namespace detail {

/// `room` ends what aliases would multiply.
inline Json json_of_yaml(const YAML::Node& node, int& room, int depth = 0) {
  if (--room < 0 || depth > 16 || node.IsNull()) return nullptr;
  if (node.IsScalar()) {
    const auto typed = node.Tag() == "?" ? parse_json(node.Scalar()) : Json();
    return typed && (typed->is_number() || typed->is_boolean()) ? *typed : Json(node.Scalar());
  }
  Json value = node.IsMap() ? Json::object() : Json::array();
  for (const auto& it : node) {
    if (room < 0) break;
    node.IsMap() ? void(value[it.first.Scalar()] = json_of_yaml(it.second, room, depth + 1))
                 : value.push_back(json_of_yaml(it, room, depth + 1));
  }
  return value;
}

/// Each `key: text` at the margin, with the lines below it as more of its text.
inline Json fields_by_line(std::string_view text) {
  Json fields = Json::object();
  std::string key;
  for (const auto line : split(text, '\n')) {
    const auto end = line.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    // A capital starts a sentence, as in "Context: ...", unless it is a key that every such file has.
    const std::string word = end != std::string_view::npos && line[end] == ':' ? std::string(line.substr(0, end)) : "";
    const bool is_key = !word.empty() && !fields.contains(lower_case(word)) &&
                        (word == lower_case(word) || has(std::array{"name", "description"}, lower_case(word)));
    auto rest = trim(is_key ? line.substr(end + 1) : line);
    if (is_key) fields[key = lower_case(word)] = "";
    if (key.empty() || rest.empty() || (is_key && trim(rest, "|>+-").empty())) continue;
    auto& value = fields[key].get_ref<std::string&>();
    value += concat(value.empty() ? "" : " ", rest);
  }
  for (Json& field : fields) {
    const std::string value = field;
    if (value.size() > 1 && value.front() == value.back() && (value[0] == '"' || value[0] == '\'')) field = value.substr(1, value.size() - 2);
    if (value == "true" || value == "false") field = value == "true";
  }
  return fields;
}

inline Json fields_in(const std::string& yaml) {
  const Json by_line = fields_by_line(yaml);
  Json fields;
  try {
    int room = 10'000;
    fields = json_of_yaml(YAML::Load(yaml), room);
  } catch (const YAML::Exception&) {
    return by_line;
  }
  if (!fields.is_object()) return by_line;
  // YAML takes `[beta] notes` for a list, and `Fixes #12` for a word and a comment.
  for (const char* key : {"name", "description", "argument-hint"}) {
    const auto typed = text_of(by_line, key);
    const bool is_cut = member(fields, key).is_string() && typed.starts_with(concat(text_of(fields, key), " #"));
    if (!typed.empty() && (!member(fields, key).is_string() || (is_cut && std::string_view(key) != "name"))) fields[key] = typed;
  }
  return fields;
}

}  // namespace detail

/// `text` is UTF-8. Without front matter, all of it is the body.
inline FrontMatter split_front_matter(std::string_view text) {
  constexpr std::size_t most_bytes = 64 << 10;
  const auto start = std::min(text.size(), text.find_first_not_of(" \t\r\n"));
  const auto first_end = text.find('\n', start);
  if (first_end == std::string_view::npos || trim(text.substr(start, first_end - start)) != "---") return {Json::object(), std::string(text)};
  for (auto at = first_end + 1; at < std::min(text.size(), most_bytes);) {
    const auto end = std::min(text.size(), text.find('\n', at));
    if (text[at] == '-' && trim(text.substr(at, end - at)) == "---") {
      std::string yaml(text.substr(first_end + 1, at - first_end - 1));
      std::erase(yaml, '\r');
      return {detail::fields_in(yaml), std::string(trim(text.substr(end), "\r\n"))};
    }
    at = end + 1;
  }
  return {Json::object(), std::string(text)};
}

/// Its description on one line, or else the first words of its body.
inline std::string description_of(const FrontMatter& file) {
  constexpr std::size_t most_bytes = 1024;
  std::string text(trim(text_of(file.fields, "description")));
  for (const auto line : split(text.empty() ? std::string_view(file.body) : "", '\n')) {
    if (text.empty()) text = trim(line, "# \t\r");
  }
  std::ranges::replace_if(text, [](unsigned char it) { return it < ' '; }, ' ');
  return std::string(utf8_prefix(text, most_bytes));
}

}  // namespace tenon
