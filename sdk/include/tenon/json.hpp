// The JSON value, and the one way to read and write its text.
#pragma once

#include <cstddef>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/error.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/text.hpp"

#ifdef TENON_COMPILED_SDK
extern template class nlohmann::basic_json<>;
#endif

namespace tenon {

using Json = nlohmann::json;

inline constexpr std::size_t max_json_bytes = std::size_t{64} << 20;
inline constexpr std::size_t max_json_depth = 256;

/// Never throws: bytes that are not UTF-8 become U+FFFD. Send such data as a payload's bytes instead.
TENON_INLINE std::string dump(const Json& value, int indent = -1);
/// Adds dump(value) to `text`.
TENON_INLINE void append_json(std::string& text, const Json& value);

/// The member `key`, or null where `object` is no object or lacks it.
TENON_INLINE const Json& member(const Json& object TENON_BORROWED, std::string_view key);

/// The string in the member `key`, or `otherwise` where there is none. It points into `object`.
TENON_INLINE std::string_view text_of(const Json& object TENON_BORROWED, std::string_view key,
                                      std::string_view otherwise = "");

TENON_INLINE bool is_true(const Json& object, std::string_view key);

struct JsonSyntax {
  bool comments = false;
  /// Two readers may disagree on which of two equal keys counts, so they are refused by default.
  bool duplicate_keys = false;
  bool half_pairs = true;  ///< Half of a surrogate pair reads as U+FFFD.
};

/// Parses at most 64 MiB and 256 levels. An error reads "ORIGIN:LINE: invalid JSON: CAUSE".
TENON_INLINE Result<Json> parse_json(std::string_view text, std::string_view origin = "input",
                                     JsonSyntax syntax = {});

TENON_INLINE Json error_to_json(const Error& error);

TENON_INLINE Error error_from_json(const Json& value);

}  // namespace tenon

#ifndef TENON_COMPILED_SDK
#include "tenon/impl/json.ipp"
#endif
