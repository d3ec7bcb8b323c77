// Ed25519, with all values as lower-case hexadecimal text.
#pragma once

#include <openssl/evp.h>

#include <memory>

#include "common/digest.hpp"
#include "format/document.hpp"

namespace tenon::bundle {

bool is_sha256(std::string_view text);

/// "ed25519:" and 64 digits.
bool is_public_key(std::string_view text);
bool signature_holds(std::string_view public_key, std::string_view signature, std::string_view message);

class PrivateKey {
 public:
  static Result<PrivateKey> generate();
  /// From PEM, as `openssl genpkey -algorithm ed25519` writes it too.
  static Result<PrivateKey> read(const fs::path& file);

  Result<std::string> pem() const;
  const std::string& public_key() const { return public_key_; }
  Result<std::string> sign(std::string_view message) const;

 private:
  explicit PrivateKey(std::shared_ptr<EVP_PKEY> key);

  std::shared_ptr<EVP_PKEY> key_;
  std::string public_key_;
};

}  // namespace tenon::bundle
