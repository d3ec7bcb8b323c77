// An MCP server's entry as other clients write it, in the words of the setting `mcpServers`. No I/O.
#pragma once

#include "tenon/json.hpp"

namespace tenon::mcp {
namespace detail {

inline const Json& first_of(const Json& entry, std::initializer_list<const char*> keys) {
  const auto found =
      std::ranges::find_if(keys, [&](const char* key) { return !member(entry, key).is_null(); });
  return member(entry, found == keys.end() ? "" : *found);
}

/// Gemini writes $NAME, and opencode {env:NAME}.
inline std::string as_text(const Json& value) {
  std::string text = value.is_string() ? value.get<std::string>() : dump(value);
  const auto is_name = [](unsigned char it) {
    return std::isupper(it) != 0 || std::isdigit(it) != 0 || it == '_';
  };
  if (text.size() > 1 && text[0] == '$' && std::ranges::all_of(text.substr(1), is_name))
    return concat("${", text.substr(1), '}');
  for (auto at = text.find("{env:"); at != std::string::npos; at = text.find("{env:", at + 2)) {
    if (at == 0 || text[at - 1] != '$') text.insert(at, "$");
  }
  return text;
}

inline Json as_texts(const Json& named) {
  Json texts = Json::object();
  if (!named.is_object()) return texts;
  for (const auto& [name, value] : named.items()) {
    if (!value.is_null()) texts[name] = as_text(value);
  }
  return texts;
}

inline void add_command(Json& entry, const Json& given) {
  Json words =
      member(given, "command").is_array() ? given["command"] : Json::array({member(given, "command")});
  if (words.empty() || !words[0].is_string()) return;
  entry["command"] = words[0];
  words.erase(0);
  for (const Json* list : {&std::as_const(words), &member(given, "args")}) {
    for (const Json& word : *list) entry["args"].push_back(word.is_string() ? word : Json(dump(word)));
  }
  Json variables = as_texts(first_of(given, {"env", "environment"}));
  for (const Json& name : member(given, "env_vars")) {
    if (name.is_string())
      variables.emplace(name.get<std::string>(), concat("${", name.get<std::string>(), ":-}"));
  }
  if (!variables.empty()) entry["env"] = std::move(variables);
  if (!text_of(given, "cwd").empty()) entry["cwd"] = given["cwd"];
}

inline void add_url(Json& entry, const Json& given) {
  const Json& url = first_of(given, {"httpUrl", "url", "serverUrl"});
  if (!url.is_string() || url.get_ref<const std::string&>().empty()) return;
  entry["url"] = url;
  const Json& type = first_of(given, {"type", "transport"});
  const auto path = split(url.get_ref<const std::string&>(), '?').front();
  if (type == Json("sse") ||
      (!given.contains("httpUrl") && (type.is_null() || type == Json("remote")) && path.ends_with("/sse")))
    entry["type"] = "sse";
  if (type.is_string() && type != Json("remote") && !entry.contains("type")) entry["type"] = "http";
  Json headers = as_texts(first_of(given, {"headers", "http_headers"}));
  if (const auto name = text_of(given, "bearer_token_env_var"); !name.empty())
    headers["Authorization"] = concat("Bearer ${", name, '}');
  const Json from_variables = as_texts(member(given, "env_http_headers"));
  for (const auto& [header, name] : from_variables.items())
    headers[header] = concat("${", name.get<std::string>(), '}');
  if (!headers.empty()) entry["headers"] = std::move(headers);
  if (member(given, "oauth").is_object()) entry["oauth"] = given["oauth"];
}

}  // namespace detail

/// What only another client understands is dropped. So is what would approve tools, or set permissions.
inline Json in_tenons_words(const Json& given) {
  constexpr double longest_wait = 86400;
  Json entry = Json::object();
  detail::add_command(entry, given);
  detail::add_url(entry, given);
  if (is_true(given, "disabled") || member(given, "enabled") == Json(false)) entry["disabled"] = true;
  const auto add_seconds = [&](const char* key, const Json& value, bool may_be_milliseconds) {
    if (!value.is_number() || value.get<double>() < 0.001 || entry.contains(key)) return;
    const double number = value.get<double>();
    entry[key] = std::min(longest_wait, may_be_milliseconds && number > 3600 ? number / 1000 : number);
  };
  add_seconds("startSeconds", detail::first_of(given, {"startSeconds", "startup_timeout_sec"}), false);
  add_seconds("timeoutSeconds", detail::first_of(given, {"timeoutSeconds", "tool_timeout_sec"}), false);
  // Some clients mean seconds by it, and some milliseconds.
  add_seconds("timeout", member(given, "timeout"), true);
  if (entry.contains("timeout")) entry["timeoutSeconds"] = std::move(entry["timeout"]);
  entry.erase("timeout");
  return entry;
}

/// Whether it is how another client starts Tenon itself.
inline bool starts_tenon(const Json& entry) {
  const auto command = text_of(entry, "command");
  return (command == "tenon" || command.ends_with("/tenon")) && has(member(entry, "args"), Json("serve"));
}

/// The entries of a client's file, by name. A file of servers alone may have them at its top.
inline Json servers_in(const Json& document, bool holds_nothing_else) {
  const Json& listed = detail::first_of(document, {"mcpServers", "servers", "mcp_servers", "mcp"});
  const Json& all = listed.is_null() && holds_nothing_else ? document : listed;
  Json servers = Json::object();
  if (!all.is_object()) return servers;
  for (const auto& [name, entry] : all.items()) {
    if (entry.is_object()) servers[name] = entry;
  }
  return servers;
}

}  // namespace tenon::mcp
