#include "store/disk.hpp"
#include "store/keyring.hpp"
#include "verbs/verbs.hpp"

namespace tenon::bundle {
namespace {

struct KeygenInput {
  std::optional<std::string> output;
  static constexpr auto fields = tenon::fields(
      field("output", &KeygenInput::output, "The private key's file; by default in your settings folder")
          .positional()
          .short_flag('o')
          .path());
};

struct KeyPair {
  std::string key;
  std::string private_file;
  std::string public_file;
  static constexpr auto fields =
      tenon::fields(field("key", &KeyPair::key), field("privateFile", &KeyPair::private_file),
                    field("publicFile", &KeyPair::public_file));
};

/// A key that is overwritten is lost for good, so the file appears whole, and only where there is none.
Result<> create_private_file(const fs::path& file, std::string_view content) {
  const auto staged = file.parent_path() / concat(".tenon-", random_token(), ".key");
  TENON_CHECK(replace_file(staged, content, {.mode = 0600}));
  const int fault = ::link(staged.c_str(), file.c_str()) == 0 ? 0 : errno;
  ::unlink(staged.c_str());
  if (fault == 0) return flush_folder(file.parent_path());
  if (fault != EEXIST) return fail(system_error("write", file.native(), fault));
  return fail(Code::conflict, concat(file.native(), " exists already"),
              "Sign with that key, or name another file with -o.");
}

Result<KeyPair> keygen(const KeygenInput& input, Call& call) {
  const std::string file = input.output.value_or(own_key_file(call.instance()));
  TENON_TRY(key, PrivateKey::generate());
  TENON_TRY(pem, key.pem());
  TENON_CHECK(create_private_file(file, pem));
  KeyPair pair{key.public_key(), file, file + ".pub"};
  TENON_CHECK(replace_file(pair.public_file, pair.key + '\n'));
  TENON_CHECK(Keyring::add(call, {pair.key, "your own"}));
  return pair;
}

std::string key_pair_text(const KeyPair& pair) {
  return concat("Made the key ", pair.key,
                ", which you now trust.\n  Keep secret: ", one_line(pair.private_file),
                "\n  Publish:     ", one_line(pair.public_file), '\n');
}

}  // namespace

void add_keygen(Module& module) {
  module.verb("bundle keygen", "Make a key that signs bundles", keygen).render(key_pair_text);
}

}  // namespace tenon::bundle
