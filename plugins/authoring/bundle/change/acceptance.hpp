// Whose bundles one command accepts.
#pragma once

#include "store/keyring.hpp"
#include "store/store.hpp"

namespace tenon::bundle {

/// The flags that `bundle install` and `bundle sync` share.
struct Consent {
  bool allow_unsigned = false;
  std::vector<std::string> trust_keys;
  bool dry_run = false;
  static constexpr auto fields = tenon::fields(
      field("allowUnsigned", &Consent::allow_unsigned, "Accept a bundle that no trusted key has signed"),
      field("trustKey", &Consent::trust_keys, "A public key, or its file, to trust for this command alone")
          .defaulted(),
      field("dryRun", &Consent::dry_run, "Check everything and show what would change"));
};

class Acceptance {
 public:
  static Result<Acceptance> from(const Instance& instance, const Consent& consent);

  Result<> check_signer(const Reader& reader) const;
  /// One trusted signer must not replace the bundle of another unasked.
  Result<> check_succession(const Installed& old, const Installed& replacement) const;
  /// A project's bundle takes the place of the user's modules of the same names, with their data and
  /// settings.
  Result<> check_shadowing(const Bundles& users, const Installed& bundle) const;

 private:
  bool named(const std::optional<std::string>& signer) const { return signer && has(named_, *signer); }

  Keyring keyring_;
  std::vector<std::string> named_;
  bool allow_unsigned_ = false;
};

}  // namespace tenon::bundle
