// The ids that git gives to contents. A module that includes this links libmd.
#pragma once

#include <sha1.h>
#include <sha2.h>

#include <array>

#include "tenon/support/text.hpp"

namespace tenon {
namespace detail {

template <class Context>
std::string hash_blob(std::string_view content, void (*start)(Context*),
                      void (*update)(Context*, const std::uint8_t*, std::size_t),
                      char* (*end)(Context*, char*)) {
  Context context{};
  start(&context);
  const std::string header = concat("blob ", content.size(), '\0');
  for (const std::string_view part : {std::string_view(header), content})
    update(&context, reinterpret_cast<const std::uint8_t*>(part.data()), part.size());
  std::array<char, SHA256_DIGEST_STRING_LENGTH> digits{};
  return end(&context, digits.data());
}

}  // namespace detail

inline std::string blob_id(std::string_view content) {
  return detail::hash_blob(content, SHA1Init, SHA1Update, SHA1End);
}

/// In a repository that uses SHA-256.
inline std::string long_blob_id(std::string_view content) {
  return detail::hash_blob(content, SHA256Init, SHA256Update, SHA256End);
}

}  // namespace tenon
