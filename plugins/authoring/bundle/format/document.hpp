// The JSON files that bundles leave behind. Each starts its life with a format number, and every later
// release reads it.
#pragma once

#include <filesystem>

#include "common/module_permissions.hpp"
#include "tenon/codec.hpp"
#include "tenon/support/file.hpp"

namespace tenon::bundle {

namespace fs = std::filesystem;

template <class T>
std::string document_text(const T& value) {
  Json json = encode(value);
  json["format"] = T::format;
  return dump(json, 2) + '\n';
}

/// Unknown members are ignored, so a release may add some without a new format.
template <class T>
Result<T> parse_document(std::string_view text, std::string_view origin, std::string_view hint) {
  auto json = parse_json(text, origin);
  if (!json) return fail(Code::validation, json.error().message, std::string(hint));
  const auto format = decode<std::uint32_t>(member(*json, "format")).value_or(0);
  if (format > T::format) {
    return fail(Code::unavailable,
                concat(origin, " has format ", format, ", and this Tenon reads up to format ", T::format),
                "Upgrade Tenon.");
  }
  auto value = format == 0 ? fail(Code::validation, "it has no format number") : decode<T>(std::move(*json));
  if (value) return value;
  return fail(Code::validation, concat(origin, ": ", value.error().message), std::string(hint));
}

template <class T>
Result<T> read_document(const fs::path& file, std::string_view hint) {
  TENON_TRY(text, read_text(file));
  return parse_document<T>(text, file.native(), hint);
}

}  // namespace tenon::bundle
