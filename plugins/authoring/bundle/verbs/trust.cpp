#include "store/keyring.hpp"
#include "verbs/verbs.hpp"

namespace tenon::bundle {
namespace {

struct TrustInput {
  std::optional<std::string> key;
  std::string name;
  bool revoke = false;
  static constexpr auto fields = tenon::fields(
      field("key", &TrustInput::key, "A public key, or its file. Without one, the keys are listed")
          .positional(),
      field("name", &TrustInput::name, "Whose it is").defaulted(),
      field("revoke", &TrustInput::revoke, "Stop trusting it. What it signed stays installed"));
};

Result<Keyring> apply_trust(const TrustInput& input, const Call& call) {
  if (!input.key && (input.revoke || !input.name.empty()))
    return fail(Code::validation, "no key is named", "Add the key. `tenon bundle trust` lists them.");
  if (!input.key) return Keyring::read(call.instance());
  TENON_TRY(key, public_key_in(call.instance(), *input.key));
  return input.revoke ? Keyring::revoke(call, key) : Keyring::add(call, {key, input.name});
}

Result<std::vector<TrustedKey>> trust(const TrustInput& input, Call& call) {
  TENON_TRY(keyring, apply_trust(input, call));
  return keyring.keys;
}

std::string keys_text(const std::vector<TrustedKey>& keys) {
  std::string text = keys.empty() ? "No key is trusted.\n" : "Trusted keys:\n";
  for (const auto& [key, name] : keys)
    text += concat("  ", one_line(key), name.empty() ? "" : "  ", one_line(name), '\n');
  return text;
}

}  // namespace

void add_trust(Module& module) {
  module.verb("bundle trust", "Trust a signer's key, or list those that you trust", trust).render(keys_text);
}

}  // namespace tenon::bundle
