// SHA-256, by OpenSSL, which uses the processor's own instructions. A module that includes this links
// tenon_digest, unless it needs all of libcrypto anyway.
#pragma once

#include <openssl/sha.h>

#include "tenon/support/hex.hpp"

// EVP, which OpenSSL prefers, needs the whole library and reads its configuration, and that takes longer than
// a short command. These functions need neither, and cannot fail.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace tenon {

template <class Context, std::size_t Size, auto Start, auto Update, auto Finish>
class Digest {
 public:
  Digest() { Start(&context_); }

  Digest& add(std::string_view bytes) {
    Update(&context_, bytes.data(), bytes.size());
    return *this;
  }

  /// Either of these ends the digest.
  std::string bytes() {
    std::string digest(Size, '\0');
    Finish(reinterpret_cast<unsigned char*>(digest.data()), &context_);
    return digest;
  }
  std::string hex() { return hex_of(bytes()); }

 private:
  Context context_{};
};

using Sha256 = Digest<SHA256_CTX, SHA256_DIGEST_LENGTH, SHA256_Init, SHA256_Update, SHA256_Final>;
/// Only for git's ids.
using Sha1 = Digest<SHA_CTX, SHA_DIGEST_LENGTH, SHA1_Init, SHA1_Update, SHA1_Final>;

inline std::string sha256_hex(std::string_view content) {
  return Sha256().add(content).hex();
}

/// The id that git gives to `content`, in a repository that uses this hash.
template <class Hash = Sha1>
std::string blob_id(std::string_view content) {
  return Hash().add("blob " + std::to_string(content.size()) + '\0').add(content).hex();
}

}  // namespace tenon

#pragma GCC diagnostic pop
