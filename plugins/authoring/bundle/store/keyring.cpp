#include "store/keyring.hpp"

#include "store/disk.hpp"

namespace tenon::bundle {
namespace {

fs::path keyring_file(const Instance& instance) {
  return instance.host_folder("settings") / "trusted-keys.json";
}

Result<Keyring> edit_keyring(const Call& call,
                             const std::function<Result<>(std::vector<TrustedKey>&)>& edit) {
  const auto turn = take_turn(call);
  TENON_CHECK(turn);
  TENON_TRY(keyring, Keyring::read(call.instance()));
  TENON_CHECK(edit(keyring.keys));
  TENON_CHECK(replace_file(keyring_file(call.instance()), document_text(keyring)));
  return keyring;
}

}  // namespace

Result<Keyring> Keyring::read(const Instance& instance) {
  auto keyring =
      read_document<Keyring>(keyring_file(instance), "Correct the file, or remove it to trust no key.");
  return !keyring && keyring.error().code == Code::not_found ? Keyring{} : keyring;
}

Result<Keyring> Keyring::add(const Call& call, const TrustedKey& key) {
  return edit_keyring(call, [&](std::vector<TrustedKey>& known) -> Result<> {
    const auto found = std::ranges::find(known, key.key, &TrustedKey::key);
    if (found == known.end()) {
      known.push_back(key);
    } else if (!key.name.empty()) {
      found->name = key.name;
    }
    return {};
  });
}

Result<Keyring> Keyring::revoke(const Call& call, const std::string& key) {
  return edit_keyring(call, [&](std::vector<TrustedKey>& known) -> Result<> {
    if (std::erase_if(known, [&](const TrustedKey& it) { return it.key == key; }) > 0) return {};
    return fail(Code::not_found, concat("the key ", key, " is not trusted"),
                "`tenon bundle trust` lists the keys.");
  });
}

bool Keyring::trusts(const std::optional<std::string>& signer) const {
  return signer && std::ranges::find(keys, *signer, &TrustedKey::key) != keys.end();
}

fs::path own_key_file(const Instance& instance) {
  return instance.host_folder("settings") / "signing.key";
}

Result<std::string> public_key_in(const Instance& instance, const std::string& given) {
  std::string key = given;
  if (!lower_case(given).starts_with("ed25519:")) {
    TENON_TRY(text, read_text(instance.start_folder() / given, std::size_t{1} << 20));
    key = std::move(text);
  }
  key = lower_case(trim(key));
  if (is_public_key(key)) return key;
  return fail(
      Code::validation, concat(one_line(given), " is not a public key"),
      "Give `ed25519:` with 64 hexadecimal digits, or the .pub file that `tenon bundle keygen` wrote.");
}

std::string signer_text(const std::optional<std::string>& signer, bool trusted) {
  if (!signer) return "unsigned";
  return concat("signed by ", *signer, trusted ? "" : ", which is not a trusted key");
}

}  // namespace tenon::bundle
