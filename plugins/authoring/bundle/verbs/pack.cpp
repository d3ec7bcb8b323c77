#include <set>

#include "format/folder.hpp"
#include "store/keyring.hpp"
#include "verbs/verbs.hpp"

namespace tenon::bundle {
namespace {

struct PackInput {
  std::vector<std::string> folders;
  std::optional<std::string> output;
  std::optional<std::string> name;
  bool sign = false;
  std::optional<std::string> key;
  static constexpr auto fields = tenon::fields(
      field("dir", &PackInput::folders, "A built module's folder, its source folder, or one script")
          .positional()
          .path()
          .not_empty(),
      field("output", &PackInput::output, "The bundle's file; NAME-VERSION.tenon by default")
          .short_flag('o')
          .path(),
      field("name", &PackInput::name, "The bundle's name; by default that of its main module"),
      field("sign", &PackInput::sign, "Sign it with your key"),
      field("key", &PackInput::key, "Sign it with this private key").path());
};

/// The one that has the bundle's name, or else the first that no other requires.
const Build& main_build(const std::vector<Build>& builds, const std::set<std::string>& required,
                        const std::optional<std::string>& name) {
  return *std::ranges::min_element(builds, {}, [&](const Build& build) {
    return std::pair(build.name != name, required.contains(build.name));
  });
}

Result<Written> pack(const PackInput& input, Call& call) {
  const Instance& instance = call.instance();
  std::optional<PrivateKey> key;
  if (input.sign || input.key) {
    TENON_TRY(read, PrivateKey::read(input.key.value_or(own_key_file(instance))));
    key = std::move(read);
  }
  Index index;
  Contents contents;
  std::set<std::string> required;
  auto room = size_limit(instance);
  for (const auto& folder : input.folders) {
    TENON_TRY(module, gather_module(call, folder, input.output.value_or(""), room));
    for (const auto& requirement : module.manifest.requirements) required.insert(requirement.name);
    index.modules.push_back(std::move(module.build));
    contents.merge(module.contents);
  }
  std::ranges::sort(index.modules, {},
                    [](const Build& build) { return std::tie(build.name, build.platform); });
  const Build& main = main_build(index.modules, required, input.name);
  index.name = input.name.value_or(main.name);
  index.version = main.version;
  TENON_CHECK(check_index(index, size_limit(instance)));
  const auto file =
      input.output.value_or(instance.start_folder() / concat(index.name, '-', index.version, ".tenon"));
  return write_bundle(file, index, document_text(index), contents, key);
}

}  // namespace

void add_pack(Module& module) {
  module.verb("bundle pack", "Pack modules into one file", pack).idempotent().render(written_text);
}

}  // namespace tenon::bundle
