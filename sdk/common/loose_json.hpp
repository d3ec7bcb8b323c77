// JSON as editors and other agents take it: with comments, repeated keys, and a comma before } or ].
#pragma once

#include "tenon/json.hpp"

namespace tenon {

inline Result<Json> parse_loose_json(std::string text, std::string_view origin) {
  std::size_t comma = std::string::npos;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = std::string_view(text).substr(at);
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      const std::string_view end = rest[1] == '/' ? "\n" : "*/";
      at = std::min(text.size(), text.find(end, at + 2)) + end.size() - 1;
      continue;
    }
    if (std::isspace(static_cast<unsigned char>(rest[0])) != 0) continue;
    if (comma != std::string::npos && (rest[0] == '}' || rest[0] == ']')) text[comma] = ' ';
    comma = rest[0] == ',' ? at : std::string::npos;
    if (rest[0] != '"') continue;
    for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
  }
  return parse_json(text, origin, {.comments = true, .duplicate_keys = true});
}

}  // namespace tenon
