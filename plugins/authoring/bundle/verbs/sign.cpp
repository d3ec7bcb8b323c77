#include "format/reader.hpp"
#include "format/writer.hpp"
#include "store/keyring.hpp"
#include "verbs/verbs.hpp"

namespace tenon::bundle {
namespace {

struct SignInput {
  std::string file;
  std::optional<std::string> key;
  std::optional<std::string> output;
  static constexpr auto fields = tenon::fields(
      field("file", &SignInput::file, "The bundle").positional().path(),
      field("key", &SignInput::key, "The private key; by default the one that `bundle keygen` made").path(),
      field("output", &SignInput::output, "Write here, and leave the bundle as it is")
          .short_flag('o')
          .path());
};

Result<Written> sign(const SignInput& input, Call& call) {
  TENON_TRY(key, PrivateKey::read(input.key.value_or(own_key_file(call.instance()))));
  TENON_TRY(reader, Reader::open(call, input.file));
  Contents contents;
  TENON_CHECK(
      reader->read_files([&](const Build& build, const File& file, std::string_view piece) -> Result<> {
        contents[build.entry(file)] += piece;
        return {};
      }));
  return write_bundle(input.output.value_or(input.file), reader->index(), reader->index_text(), contents,
                      key);
}

}  // namespace

void add_sign(Module& module) {
  module.verb("bundle sign", "Sign a bundle, in place of any earlier signature", sign)
      .idempotent()
      .render(written_text);
}

}  // namespace tenon::bundle
