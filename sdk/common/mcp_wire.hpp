// What MCP's clients and servers must agree on: revisions, metadata and HTTP headers. It does no I/O.
#pragma once

#include <map>
#include <set>

#include "common/json_rpc.hpp"
#include "tenon/support/content.hpp"

namespace tenon::mcp {

/// Each request of this revision says who asks. The older ones, newest first, start with a handshake.
inline constexpr std::string_view modern_revision = "2026-07-28";
inline constexpr std::array<std::string_view, 4> legacy_revisions{"2025-11-25", "2025-06-18", "2025-03-26",
                                                                  "2024-11-05"};

inline constexpr const char* revision_key = "io.modelcontextprotocol/protocolVersion";
inline constexpr const char* capabilities_key = "io.modelcontextprotocol/clientCapabilities";
inline constexpr const char* client_key = "io.modelcontextprotocol/clientInfo";
inline constexpr const char* server_key = "io.modelcontextprotocol/serverInfo";
inline constexpr const char* log_level_key = "io.modelcontextprotocol/logLevel";
inline constexpr const char* subscription_key = "io.modelcontextprotocol/subscriptionId";

inline constexpr int legacy_resource_not_found = -32002;
inline constexpr int header_mismatch = -32020;
inline constexpr int missing_capability = -32021;
inline constexpr int unsupported_revision = -32022;

inline constexpr std::array<std::string_view, 8> log_levels{"debug", "info",     "notice", "warning",
                                                            "error", "critical", "alert",  "emergency"};

// Over HTTP, a modern request repeats parts of its body as headers.

inline std::string wrapped_header_value(std::string_view text) {
  return concat("=?base64?", base64(text), "?=");
}

inline std::string header_value(std::string_view text) {
  const bool plain = std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; }) &&
                     trim(text) == text && !(text.starts_with("=?base64?") && text.ends_with("?="));
  return plain ? std::string(text) : wrapped_header_value(text);
}

/// For each header's name in lower case, the path of the argument that it repeats.
using Mirrors = std::map<std::string, std::vector<std::string>>;

namespace detail {

/// `path` is null where no chain of "properties" leads to the schema.
inline Result<> find_mirrors(const Json& schema, const std::vector<std::string>* path, Mirrors& found) {
  if (!schema.is_structured()) return {};
  if (schema.contains("x-mcp-header")) {
    const auto name = text_of(schema, "x-mcp-header");
    const auto in_token = [](unsigned char letter) {
      return letter < 0x80 && (std::isalnum(letter) != 0 || has(std::string_view("!#$%&'*+-.^_`|~"), letter));
    };
    std::set<Json> types(member(schema, "type").begin(), member(schema, "type").end());
    types.erase("null");
    const char* fault = nullptr;
    if (types.size() != 1 || !has(std::array<Json, 3>{"string", "integer", "boolean"}, *types.begin()))
      fault = "is not on a string, an integer or a boolean";
    if (name.empty() || !std::ranges::all_of(name, in_token)) fault = "cannot name a header";
    if (path == nullptr || path->empty()) fault = "is not on a plain property";
    if (fault == nullptr && !found.emplace(concat("mcp-param-", lower_case(name)), *path).second)
      fault = "is used twice";
    if (fault != nullptr) return fail(Code::validation, concat("its x-mcp-header '", name, "' ", fault));
  }
  for (const auto& [key, inner] : schema.items()) {
    if (has(std::array{"const", "default", "enum", "examples"}, key)) continue;
    if (key != "properties" || !inner.is_object()) {
      TENON_CHECK(find_mirrors(inner, nullptr, found));
      continue;
    }
    for (const auto& [name, property] : inner.items()) {
      auto longer = path != nullptr ? *path : std::vector<std::string>();
      longer.push_back(name);
      TENON_CHECK(find_mirrors(property, path != nullptr ? &longer : nullptr, found));
    }
  }
  return {};
}

}  // namespace detail

inline Result<Mirrors> mirrors_of(const Json& input_schema) {
  Mirrors found;
  const std::vector<std::string> root;
  TENON_CHECK(detail::find_mirrors(input_schema, &root, found));
  return found;
}

/// The headers that a request must have, with their values before header_value().
inline std::map<std::string, std::string> repeated_in_headers(std::string_view method, const Json& params,
                                                              const Mirrors& mirrors) {
  std::map<std::string, std::string> values{{"mcp-method", std::string(method)}};
  if (method == "tools/call" || method == "prompts/get") values["mcp-name"] = text_of(params, "name");
  if (method == "resources/read") values["mcp-name"] = text_of(params, "uri");
  for (const auto& [name, path] : mirrors) {
    const Json* value = &member(params, "arguments");
    for (const auto& key : path) value = &member(*value, key);
    if (!value->is_null()) values[name] = value->is_string() ? value->get<std::string>() : dump(*value);
  }
  return values;
}

}  // namespace tenon::mcp
