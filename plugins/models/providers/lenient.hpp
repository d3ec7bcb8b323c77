// Reading JSON in which any member may be absent, null or of another type than its API says.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>

#include "tenon/contracts/model.hpp"

namespace tenon::providers {

using namespace tenon::model;

/// An array's items. A lone object counts as a list of one.
inline std::span<const Json> items_of(const Json& value) {
  if (value.is_array()) return value.get_ref<const Json::array_t&>();
  return {&value, value.is_object() ? 1U : 0U};
}

inline std::optional<std::uint64_t> count_of(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  if (!value.is_number() || value.get<double>() < 0 || value.get<double>() > 1e15) return std::nullopt;
  return value.get<std::uint64_t>();
}

/// Streams repeat their counts, and some end with zeros.
inline void raise_to(std::uint64_t& count, const Json& object, std::string_view key) {
  count = std::max(count, count_of(object, key).value_or(0));
}

/// A member of what the provider kept with a part.
inline const Json& native_of(const Part& part, std::string_view key) {
  static const Json none;
  return member(part.native ? *part.native : none, key);
}

/// A call or a result of a tool that the server runs. It is kept only while the server's turn is paused.
inline bool is_servers_own(const Part& part) {
  return !native_of(part, "block").is_null();
}

/// The object that `text` holds, if it holds one and nothing else.
inline std::optional<Json> object_in(std::string_view text) {
  text = trim(text);
  if (!text.starts_with('{') || !text.ends_with('}')) return std::nullopt;
  auto parsed = parse_json(text);
  return parsed ? std::optional(std::move(*parsed)) : std::nullopt;
}

using Words = std::initializer_list<std::string_view>;

inline bool is_any(std::string_view text, Words words) {
  return has(words, text);
}

inline bool contains_any(std::string_view text, Words words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return contains(text, word); });
}

inline std::string data_url(const Part& image) {
  return concat("data:", *image.media_type, ";base64,", image.text);
}

}  // namespace tenon::providers
