// The keys whose bundles this user installs. They are no setting, so no project's file can add one.
#pragma once

#include "format/crypto.hpp"
#include "tenon/call.hpp"

namespace tenon::bundle {

struct TrustedKey {
  std::string key;
  std::string name;
  static constexpr auto fields =
      tenon::fields(field("key", &TrustedKey::key), field("name", &TrustedKey::name).defaulted());
};

struct Keyring {
  static constexpr std::uint32_t format = 1;
  std::vector<TrustedKey> keys;
  static constexpr auto fields = tenon::fields(field("keys", &Keyring::keys));

  static Result<Keyring> read(const Instance& instance);
  /// Adds the key or renames it.
  static Result<Keyring> add(const Call& call, const TrustedKey& key);
  static Result<Keyring> revoke(const Call& call, const std::string& key);

  bool trusts(const std::optional<std::string>& signer) const;
};

/// Where `bundle keygen` puts a key, and `bundle sign` looks for one.
fs::path own_key_file(const Instance& instance);

/// `given` is a public key, or a file that holds one.
Result<std::string> public_key_in(const Instance& instance, const std::string& given);

/// Such as "signed by ed25519:…, which is not trusted".
std::string signer_text(const std::optional<std::string>& signer, bool trusted);

}  // namespace tenon::bundle
