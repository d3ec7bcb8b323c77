// SHA-256. A module that includes this links libmd.
#pragma once

#include <sha2.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace tenon {

/// Its 32 bytes.
inline std::string sha256(std::string_view content) {
  SHA2_CTX context{};
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256Init(&context);
  SHA256Update(&context, reinterpret_cast<const std::uint8_t*>(content.data()), content.size());
  SHA256Final(reinterpret_cast<std::uint8_t*>(digest.data()), &context);
  return digest;
}

inline std::string sha256_hex(std::string_view content) {
  std::array<char, SHA256_DIGEST_STRING_LENGTH> digits{};
  return SHA256Data(reinterpret_cast<const std::uint8_t*>(content.data()), content.size(), digits.data());
}

}  // namespace tenon
