#include "format/crypto.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>

#include "tenon/support/hex.hpp"

namespace tenon::bundle {
namespace {

constexpr std::string_view key_prefix = "ed25519:";
constexpr std::size_t key_size = 32;
constexpr std::size_t signature_size = 64;

using Digesting = std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)>;
using Bio = std::unique_ptr<BIO, void (*)(BIO*)>;

std::optional<std::vector<std::uint8_t>> from_hex(std::string_view text, std::size_t size) {
  return text.size() == 2 * size ? bytes_of_hex(text) : std::nullopt;
}

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

Error openssl_error(std::string_view action) {
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  return {Code::internal,
          concat("OpenSSL cannot ", action, ": ", reason != nullptr ? reason : "no cause given"),
          "Check that the system's OpenSSL configuration allows Ed25519."};
}

}  // namespace

bool is_sha256(std::string_view text) {
  return from_hex(text, 32).has_value();
}

bool is_public_key(std::string_view text) {
  return text.starts_with(key_prefix) && from_hex(text.substr(key_prefix.size()), key_size);
}

bool signature_holds(std::string_view public_key, std::string_view signature, std::string_view message) {
  const auto given = from_hex(signature, signature_size);
  if (!given || !is_public_key(public_key)) return false;
  const auto raw = *from_hex(public_key.substr(key_prefix.size()), key_size);
  const std::shared_ptr<EVP_PKEY> key(
      EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, raw.data(), raw.size()), EVP_PKEY_free);
  const Digesting context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  const bool holds =
      key && context && EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, key.get()) == 1 &&
      EVP_DigestVerify(context.get(), given->data(), given->size(), bytes_of(message), message.size()) == 1;
  ERR_clear_error();
  return holds;
}

PrivateKey::PrivateKey(std::shared_ptr<EVP_PKEY> key) : key_(std::move(key)) {
  std::array<unsigned char, key_size> raw{};
  std::size_t size = raw.size();
  EVP_PKEY_get_raw_public_key(key_.get(), raw.data(), &size);
  public_key_ = concat(key_prefix, hex_of(raw));
}

Result<PrivateKey> PrivateKey::generate() {
  std::shared_ptr<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"), EVP_PKEY_free);
  if (!key) return fail(openssl_error("make a key"));
  return PrivateKey(std::move(key));
}

Result<PrivateKey> PrivateKey::read(const fs::path& file) {
  // Not read_text(): a key may come through a pipe, so that it never lies on a disk.
  const Descriptor opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  if (!opened) {
    Error error = system_error("read the key", file.native());
    if (error.code == Code::not_found)
      error.hint = "Make one with `tenon bundle keygen`, or name one with --key.";
    return fail(std::move(error));
  }
  TENON_TRY(text, read_all(opened.get(), file.native(), std::size_t{1} << 20).map(decode_text));
  const Bio source(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_vfree);
  // Without this, OpenSSL would ask the terminal for a passphrase.
  const auto no_passphrase = [](char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) {
    return -1;
  };
  std::shared_ptr<EVP_PKEY> key(PEM_read_bio_PrivateKey(source.get(), nullptr, no_passphrase, nullptr),
                                EVP_PKEY_free);
  ERR_clear_error();
  if (key && EVP_PKEY_get_id(key.get()) == EVP_PKEY_ED25519) return PrivateKey(std::move(key));
  return fail(Code::validation, concat(file.native(), " is not a private Ed25519 key without a passphrase"),
              "Name the file that `tenon bundle keygen` made, and not its .pub.");
}

Result<std::string> PrivateKey::pem() const {
  const Bio sink(BIO_new(BIO_s_mem()), BIO_vfree);
  if (!sink || PEM_write_bio_PrivateKey(sink.get(), key_.get(), nullptr, nullptr, 0, nullptr, nullptr) != 1)
    return fail(openssl_error("write a key"));
  char* text = nullptr;
  const auto size = BIO_get_mem_data(sink.get(), &text);
  return std::string(text, size);
}

Result<std::string> PrivateKey::sign(std::string_view message) const {
  std::array<unsigned char, signature_size> signature{};
  std::size_t size = signature.size();
  const Digesting context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (!context || EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key_.get()) != 1 ||
      EVP_DigestSign(context.get(), signature.data(), &size, bytes_of(message), message.size()) != 1) {
    return fail(openssl_error("sign"));
  }
  return hex_of(signature);
}

}  // namespace tenon::bundle
