#include "change/acceptance.hpp"

namespace tenon::bundle {

Result<Acceptance> Acceptance::from(const Instance& instance, const Consent& consent) {
  Acceptance acceptance;
  TENON_TRY(keyring, Keyring::read(instance));
  acceptance.keyring_ = std::move(keyring);
  acceptance.allow_unsigned_ = consent.allow_unsigned;
  for (const auto& given : consent.trust_keys) {
    TENON_TRY(key, public_key_in(instance, given));
    acceptance.named_.push_back(std::move(key));
  }
  return acceptance;
}

Result<> Acceptance::check_signer(const Reader& reader) const {
  const auto signer = reader.signer();
  if (allow_unsigned_ || keyring_.trusts(signer) || named(signer)) return {};
  return fail(Code::forbidden, concat(reader.shown(), " is ", signer_text(signer, false)),
              signer ? concat("Ask its author for their key. If it is this one, run `tenon bundle trust ",
                              *signer, "`.")
                     : "Ask its author to sign it, or add --allow-unsigned if you trust where it came from.");
}

Result<> Acceptance::check_succession(const Installed& old, const Installed& replacement) const {
  const auto signer = replacement.signer();
  if (!old.signature || signer == old.signer() || named(signer) || allow_unsigned_) return {};
  return fail(Code::forbidden,
              concat("the installed '", old.name, "' is ", signer_text(old.signer(), true),
                     ", but its replacement is ", signer_text(signer, true)),
              concat("If it has a new author or key, add --trust-key ", signer.value_or("KEY"), '.'));
}

Result<> Acceptance::check_shadowing(const Bundles& users, const Installed& bundle) const {
  for (const Installed& own : users) {
    if (std::ranges::any_of(own.modules, [&](const InstalledModule& it) { return bundle.holds(it.name); }))
      TENON_CHECK(check_succession(own, bundle));
  }
  return {};
}

}  // namespace tenon::bundle
