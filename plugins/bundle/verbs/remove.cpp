#include "change/change.hpp"
#include "verbs/verbs.hpp"

namespace tenon::bundle {
namespace {

struct RemoveInput {
  std::vector<std::string> names;
  static constexpr auto fields =
      tenon::fields(field("name", &RemoveInput::names, "An installed bundle. Several are removed together")
                        .positional()
                        .not_empty());
};

Error no_such_bundle(const Bundles& bundles, const std::string& name) {
  std::vector<std::string_view> names;
  for (const Installed& bundle : bundles) {
    names.emplace_back(bundle.name);
    if (!bundle.holds(name)) continue;
    return {Code::conflict,
            concat("module '", name, "' is part of the bundle '", bundle.name, "', which requires it"),
            concat("Run `tenon bundle remove ", bundle.name, "`, or add the module to modules.disabled.")};
  }
  return {Code::not_found, concat("no bundle named '", name, "' is installed"),
          did_you_mean(name, names, "`tenon bundle list` shows what is.")};
}

Result<Change> remove_bundles(const RemoveInput& input, Call& call) {
  TENON_TRY(transaction, Transaction::begin(call));
  TENON_TRY(before, transaction->current());
  for (const auto& name : input.names) {
    if (bundle_named(before.bundles, name) == nullptr) return fail(no_such_bundle(before.bundles, name));
  }
  Bundles after = before.bundles;
  std::erase_if(after, [&](const Installed& bundle) { return has(input.names, bundle.name); });
  return make_change(call, *transaction, before, std::move(after));
}

}  // namespace

void add_remove(Module& module) {
  module.verb("bundle remove", "Remove installed bundles", remove_bundles).render(change_text);
}

}  // namespace tenon::bundle
