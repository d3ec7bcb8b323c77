// A result with text, pictures and structure at once. It has the form of an MCP tool's result, and every
// surface shows it as that:
//
//   return tenon::Content().text("Sales by month").picture(png).structure(tenon::encode(totals)).reply();
#pragma once

#include <optional>

#include "tenon/request.hpp"
#include "tenon/support/base64.hpp"
#include "tenon/support/image.hpp"

namespace tenon {

/// Whether it is one of MCP's blocks of content.
inline bool is_block(const Json& block) {
  const auto type = text_of(block, "type");
  const auto holds = [](const Json& object, const char* key) { return member(object, key).is_string(); };
  if (type == "text") return holds(block, "text");
  if (type == "image" || type == "audio") return holds(block, "data") && holds(block, "mimeType");
  if (type == "resource_link") return holds(block, "uri") && holds(block, "name");
  const Json& inner = member(block, "resource");
  return type == "resource" && holds(inner, "uri") && (holds(inner, "text") || holds(inner, "blob"));
}

/// Whether a result is {"content": [BLOCK, ...]}, perhaps with "structuredContent".
inline bool is_content(const Json& result) {
  const Json& blocks = member(result, "content");
  return blocks.is_array() && result.size() == (result.contains("structuredContent") ? 2U : 1U) &&
         std::ranges::all_of(blocks, is_block);
}

/// A block as text. For a picture or a sound, that says what it is.
inline std::string block_as_text(const Json& block) {
  const auto type = text_of(block, "type");
  const Json& inner = member(block, "resource");
  if (type == "text") return std::string(text_of(block, "text"));
  if (type == "resource_link") return concat('[', text_of(block, "name"), "](", text_of(block, "uri"), ')');
  if (inner.contains("text")) return concat(text_of(inner, "uri"), ":\n", text_of(inner, "text"));
  const auto data = trim(type == "resource" ? text_of(inner, "blob") : text_of(block, "data"), "=");
  return concat('[', type == "resource" ? text_of(inner, "uri") : text_of(block, "mimeType"), ", ",
                data.size() * 3 / 4, " bytes]");
}

class Content {
 public:
  Content& text(std::string_view words) { return add({{"type", "text"}, {"text", words}}); }
  /// The bytes of a PNG, JPEG, GIF or WebP file. For any other, and for a sound, name the media type.
  Content& picture(std::string_view bytes, std::optional<std::string_view> media_type = {}) {
    const auto type = media_type.value_or(image_media_type(bytes).value_or("application/octet-stream"));
    return add({{"type", type.starts_with("audio/") ? "audio" : "image"},
                {"mimeType", type},
                {"data", base64(bytes)}});
  }
  /// What programs read. This is what a tool's output schema describes.
  Content& structure(Json object) {
    json_["structuredContent"] = std::move(object);
    return *this;
  }
  Reply reply() const { return {json_, {}, 0}; }

 private:
  Content& add(Json block) {
    json_["content"].push_back(std::move(block));
    return *this;
  }

  Json json_ = Json::object({{"content", Json::array()}});
};

}  // namespace tenon
