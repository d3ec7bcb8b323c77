// SHA-256 by OpenSSL, which uses the processor's own instructions and so keeps up with a disk.
#pragma once

#include <openssl/evp.h>

#include <memory>
#include <stdexcept>

#include "tenon/support/hex.hpp"

namespace tenon::storage {

class Sha256 {
 public:
  Sha256() { require(context_ ? EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) : 0); }

  Sha256& add(std::string_view bytes) {
    require(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()));
    return *this;
  }

  /// It ends the digest.
  std::string hex() {
    std::string digest(32, '\0');
    require(EVP_DigestFinal_ex(context_.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr));
    return hex_of(digest);
  }

 private:
  static void require(int done) {
    if (done != 1) throw std::runtime_error("OpenSSL offers no SHA-256");
  }

  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

}  // namespace tenon::storage
