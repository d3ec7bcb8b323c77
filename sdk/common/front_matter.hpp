// The YAML between two lines of --- at the top of a Markdown file, read as leniently as people write it.
// It links libyaml.
#pragma once

#include <yaml.h>

#include <span>

#include "common/replacing.hpp"
#include "tenon/json.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon {

struct FrontMatter {
  Json fields = Json::object();
  std::string body;
};

namespace detail {

/// `room` ends what aliases would multiply.
inline Json json_of_yaml(yaml_document_t& document, int number, int& room, int depth = 0) {
  const yaml_node_t* node = yaml_document_get_node(&document, number);
  if (--room < 0 || depth > 16 || node == nullptr) return nullptr;
  const auto inner = [&](int other) { return json_of_yaml(document, other, room, depth + 1); };
  if (node->type == YAML_SCALAR_NODE) {
    std::string text(node->data.scalar.value, node->data.scalar.value + node->data.scalar.length);
    if (node->data.scalar.style != YAML_PLAIN_SCALAR_STYLE) return text;
    const auto typed = parse_json(text.empty() ? "null" : text);
    return typed ? *typed : Json(text);
  }
  if (node->type == YAML_SEQUENCE_NODE) {
    Json items = Json::array();
    for (const int item : std::span(node->data.sequence.items.start, node->data.sequence.items.top)) {
      if (room > 0) items.push_back(inner(item));
    }
    return items;
  }
  Json members = Json::object();
  for (const auto& pair : std::span(node->data.mapping.pairs.start, node->data.mapping.pairs.top)) {
    if (const Json key = inner(pair.key); room > 0)
      members[key.is_string() ? key.get<std::string>() : dump(key)] = inner(pair.value);
  }
  return members;
}

/// Null where it is no YAML.
inline Json parse_yaml(const std::string& text) {
  // The parser's time grows with the square of the depth.
  if (std::ranges::count_if(text, [](char it) { return it == '[' || it == '{'; }) > 1000) return nullptr;
  yaml_parser_t parser;
  yaml_document_t document;
  if (yaml_parser_initialize(&parser) == 0) return nullptr;
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  const bool is_loaded = yaml_parser_load(&parser, &document) != 0;
  yaml_parser_delete(&parser);
  if (!is_loaded) return nullptr;
  int room = 10'000;
  Json value = json_of_yaml(document, 1, room);
  yaml_document_delete(&document);
  return value;
}

/// Each `key: text` at the margin, with the lines below it as more of its text.
inline Json fields_by_line(std::string_view text) {
  Json fields = Json::object();
  std::string key;
  for (const auto line : split(text, '\n')) {
    const auto end =
        line.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    // A capital starts a sentence, as in "Context: ...", unless it is a key that every such file has.
    const std::string word =
        end != std::string_view::npos && line[end] == ':' ? std::string(line.substr(0, end)) : "";
    const bool is_key =
        !word.empty() && !fields.contains(lower_case(word)) &&
        (word == lower_case(word) || has(std::array{"name", "description"}, lower_case(word)));
    auto rest = trim(is_key ? line.substr(end + 1) : line);
    if (is_key) fields[key = lower_case(word)] = "";
    if (key.empty() || rest.empty() || (is_key && trim(rest, "|>+-").empty())) continue;
    auto& value = fields[key].get_ref<std::string&>();
    value += concat(value.empty() ? "" : " ", rest);
  }
  for (Json& field : fields) {
    const std::string value = field;
    if (value.size() > 1 && value.front() == value.back() && (value[0] == '"' || value[0] == '\''))
      field =
          replace_all(value.substr(1, value.size() - 2), value[0] == '"' ? "\\\"" : "''", value.substr(0, 1));
    if (value == "true" || value == "false") field = value == "true";
  }
  return fields;
}

inline Json fields_in(const std::string& yaml) {
  Json by_line = fields_by_line(yaml);
  Json fields = parse_yaml(yaml);
  if (!fields.is_object()) return by_line;
  // YAML takes `[beta] notes` for a list, and `Fixes #12` for a word and a comment.
  for (const char* key : {"name", "description", "argument-hint"}) {
    const auto typed = text_of(by_line, key);
    const bool is_cut =
        member(fields, key).is_string() && typed.starts_with(concat(text_of(fields, key), " #"));
    if (!typed.empty() && (!member(fields, key).is_string() || (is_cut && std::string_view(key) != "name")))
      fields[key] = typed;
  }
  return fields;
}

}  // namespace detail

/// `text` is UTF-8. Without front matter, all of it is the body.
inline FrontMatter split_front_matter(std::string_view text) {
  constexpr std::size_t most_bytes = 64 << 10;
  const auto start = std::min(text.size(), text.find_first_not_of(" \t\r\n"));
  const auto first_end = text.find('\n', start);
  if (first_end == std::string_view::npos || trim(text.substr(start, first_end - start)) != "---")
    return {Json::object(), std::string(text)};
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
