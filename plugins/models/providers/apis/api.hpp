// All that differs from one API to the next. Nothing behind it does I/O.
#pragma once

#include <memory>

#include "answer/decoder.hpp"
#include "catalog/readers.hpp"
#include "prompt/schemas.hpp"
#include "tenon/contracts/http.hpp"

namespace tenon::providers {

struct Preset {
  std::string_view name;
  std::string_view base_url;
  std::string_view key_variable;
  std::string_view key_header;
  /// A program and its arguments, with spaces between them.
  std::string_view key_command;
};

struct EmbeddingApi {
  std::size_t max_texts;
  std::string (*url)(const Asked<Embedding>&);
  Json (*request)(const Asked<Embedding>&, std::span<const std::string> texts);
  /// Each text's list of numbers, in order.
  std::vector<Json> (*vectors)(const Json& response);
};

struct Api {
  std::string_view name;
  std::span<const Preset> presets;
  Dialect tool_dialect = Dialect::general;
  /// A schema for the answer must describe an object.
  bool answers_in_objects = false;
  /// Results travel in the user's turn, and not in one of their own.
  bool results_are_users = false;
  /// The member that ends a cached prefix. It goes into the last block of a user's turn.
  std::string_view cache_mark;

  std::string (*url)(const Asked<Step>&);
  std::string_view key_header = "authorization";
  /// A header's name and value.
  std::array<std::string_view, 2> version_header;

  // A request is the members from `options` and `preamble`, and then the list `turns_key`.
  Json (*options)(const Asked<Step>&);
  /// Where the result has the member `turns_key`, the list starts with its items.
  Json (*preamble)(const Asked<Step>&, const Preamble&);
  std::string_view turns_key;
  /// The JSON text of the list's items for one turn, which a History has put in order.
  std::vector<std::string> (*turn)(const Asked<Step>&, const Message&);

  std::unique_ptr<Decoder> (*decoder)(const Toolbox&, OnDelta);
  const EmbeddingApi* embeddings = nullptr;
  /// Whether the step's schema for the answer can be sent. Null for always.
  bool (*enforces)(const Asked<Step>&, bool with_tools) = nullptr;
  ReadCatalog* catalog = nullptr;
};

extern const Api anthropic_api;
extern const Api vertex_anthropic_api;
extern const Api chat_api;
extern const Api responses_api;
extern const Api gemini_api;

/// `path` beneath the base URL, before its query. `version` goes between them, unless the URL has one.
std::string url_beneath(std::string_view base_url, std::string_view path, std::string_view version = {});

/// Some servers refuse members that they do not know, so a vendor's own go only to that vendor.
inline bool is_vendor(const Asked<Step>& asked, Words presets, Words hosts) {
  return is_any(asked.provider, presets) || contains_any(asked.endpoint.base_url, hosts);
}

/// The text of `object` with one more member, whose value is JSON text already.
inline std::string with_raw_member(const Json& object, std::string_view key, std::string_view value) {
  std::string text = dump(object);
  text.pop_back();
  return concat(text, object.empty() ? "\"" : ",\"", key, "\":", value, '}');
}

/// For APIs whose results hold only text: the images of `results` as a user's message, each with a caption.
Message images_after(const Message& results);

}  // namespace tenon::providers
