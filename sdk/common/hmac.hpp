// HMAC-SHA256. A module that includes this links OpenSSL's libcrypto. For webhooks, contracts/signatures.hpp
// needs no library.
#pragma once

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace tenon {

/// Its 32 bytes.
inline std::string hmac_sha256(std::string_view key, std::string_view content) {
  std::string mac(32, '\0');
  if (HMAC(EVP_sha256(), key.empty() ? "" : key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(content.data()), content.size(),
           reinterpret_cast<unsigned char*>(mac.data()), nullptr) == nullptr)
    throw std::runtime_error("OpenSSL offers no HMAC-SHA256");
  return mac;
}

/// Its time depends on the sizes alone.
inline bool equal_in_constant_time(std::string_view one, std::string_view other) {
  return one.size() == other.size() && CRYPTO_memcmp(one.data(), other.data(), one.size()) == 0;
}

/// 32 random bytes.
inline std::string new_hmac_key() {
  std::string key(32, '\0');
  if (RAND_bytes(reinterpret_cast<unsigned char*>(key.data()), static_cast<int>(key.size())) != 1)
    throw std::runtime_error("OpenSSL gives no random bytes");
  return key;
}

}  // namespace tenon
