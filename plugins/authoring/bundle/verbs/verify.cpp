#include "change/acceptance.hpp"
#include "change/permissions.hpp"
#include "sources/opening.hpp"
#include "verbs/verbs.hpp"

namespace tenon::bundle {
namespace {

struct VerifyInput {
  std::optional<std::string> source;
  bool require_trust = false;
  static constexpr auto fields = tenon::fields(
      field("file", &VerifyInput::source,
            "Whatever `bundle install` takes, or an installed one's name; by default all installed")
          .positional(),
      field("requireTrust", &VerifyInput::require_trust, "Also fail unless a trusted key has signed it"));
};

struct Verified {
  std::string name;
  std::string version;
  std::string sha256;
  std::optional<std::string> signer;
  bool trusted = false;
  std::vector<ModuleReport> modules;
  static constexpr auto fields =
      tenon::fields(field("name", &Verified::name), field("version", &Verified::version),
                    field("sha256", &Verified::sha256), field("signer", &Verified::signer),
                    field("trusted", &Verified::trusted), field("modules", &Verified::modules));
};

Result<std::vector<Verified>> verify_archive(Call& call, const std::string& source) {
  TENON_TRY(opened, open_source(call, source, call.instance().start_folder()));
  const auto& reader = opened.reader;
  TENON_CHECK(reader->read_files([](const Build&, const File&, std::string_view) { return Result<>(); }));
  Verified verified{reader->index().name, reader->index().version, reader->sha256(), reader->signer()};
  for (const Build& it : reader->index().modules)
    verified.modules.push_back(report_on(reader->manifest(it), it.platform));
  return std::vector{std::move(verified)};
}

Result<std::vector<Verified>> verify_installed(const std::vector<Store>& sets,
                                               const std::optional<std::string>& only) {
  std::vector<Verified> all;
  for (const Store& store : sets) {
    TENON_TRY(current, store.current());
    TENON_CHECK(store.check_links(current));
    for (const Installed& bundle : current.bundles) {
      if (only && bundle.name != only) continue;
      TENON_CHECK(store.check(bundle));
      all.push_back({bundle.name, bundle.version, bundle.sha256, bundle.signer()});
      for (const auto& it : bundle.modules) {
        TENON_TRY(manifest, Manifest::read(store.module_folder(bundle, it)));
        all.back().modules.push_back(report_on(manifest, it.platform));
      }
    }
  }
  return all;
}

Result<std::vector<Verified>> verify(const VerifyInput& input, Call& call) {
  const auto sets = sets_here(call.instance());
  const auto holds_it = [&](const Store& set) {
    return bundle_named(set.current().value_or(Generation{}).bundles, *input.source) != nullptr;
  };
  std::error_code ignored;
  const bool installed =
      !input.source || (!fs::is_regular_file(call.instance().start_folder() / *input.source, ignored) &&
                        std::ranges::any_of(sets, holds_it));
  TENON_TRY(keyring, Keyring::read(call.instance()));
  TENON_TRY(all, installed ? verify_installed(sets, input.source) : verify_archive(call, *input.source));
  for (Verified& it : all) {
    it.trusted = keyring.trusts(it.signer);
    if (it.trusted || !input.require_trust) continue;
    return fail(Code::forbidden, concat("the bundle '", it.name, "' is ", signer_text(it.signer, false)),
                "Ask its author for a signed bundle and their key, and run `tenon bundle trust KEY`.");
  }
  return all;
}

std::string verified_text(const std::vector<Verified>& all) {
  std::string text = all.empty() ? "No bundle is installed.\n" : "";
  for (const Verified& it : all) {
    text += concat(it.name, ' ', it.version, ": intact, ", signer_text(it.signer, it.trusted), '\n',
                   modules_text(it.modules));
  }
  return text;
}

}  // namespace

void add_verify(Module& module) {
  module.verb("bundle verify", "Check a bundle's hashes and signature, and show its permissions", verify)
      .read_only()
      .render(verified_text);
}

}  // namespace tenon::bundle
