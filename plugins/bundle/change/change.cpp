#include "change/change.hpp"

#include "change/requirements.hpp"
#include "store/keyring.hpp"
#include "tenon/internal/version.hpp"

namespace tenon::bundle {
namespace {

Action action_between(const Installed* old, const Installed& bundle) {
  if (old == nullptr) return Action::installed;
  if (old->sha256 == bundle.sha256 && old->signer() == bundle.signer()) return Action::unchanged;
  const auto order = Version::parse(bundle.version) <=> Version::parse(old->version);
  return std::is_gt(order) ? Action::upgraded : std::is_lt(order) ? Action::downgraded : Action::replaced;
}

std::optional<Manifest> manifest_among(const Store& store, const Bundles& bundles, std::string_view name) {
  for (const Installed& bundle : bundles) {
    for (const auto& module : bundle.modules) {
      if (module.name == name)
        return Manifest::read(store.module_folder(bundle, module)).value_or(Manifest{});
    }
  }
  return {};
}

Result<std::vector<ModuleReport>> report_modules(const Store& store, const Bundles& before,
                                                 const Installed& bundle) {
  std::vector<ModuleReport> reports;
  for (const auto& module : bundle.modules) {
    TENON_TRY(manifest, Manifest::read(store.module_folder(bundle, module)));
    auto earlier = manifest_among(store, before, module.name);
    // All is new in a module that an upgrade brings along.
    if (!earlier && bundle_named(before, bundle.name) != nullptr) earlier.emplace();
    reports.push_back({module.name, module.version, module.platform,
                       permissions_of(manifest, earlier ? &*earlier : nullptr)});
  }
  return reports;
}

}  // namespace

Result<Change> plan_change(const Call& call, const Store& store, const Generation& before,
                           const Bundles& after, const Bundles& asked) {
  TENON_TRY(warnings, check_requirements(call.instance(), store, before.bundles, after));
  const auto keyring = Keyring::read(call.instance()).value_or(Keyring{});
  Change change{.generation = before.number, .warnings = std::move(warnings)};
  const auto report = [&](const Installed& it, Action action) -> BundleReport& {
    return change.bundles.emplace_back(
        BundleReport{it.name, it.version, action, {}, it.sha256, it.signer(), keyring.trusts(it.signer())});
  };
  for (const Installed& bundle : after) {
    const Installed* old = bundle_named(before.bundles, bundle.name);
    const auto action = action_between(old, bundle);
    if (action == Action::unchanged && bundle_named(asked, bundle.name) == nullptr) continue;
    TENON_TRY(modules, report_modules(store, before.bundles, bundle));
    report(bundle, action).modules = std::move(modules);
    if (old == nullptr || action == Action::unchanged) continue;
    change.bundles.back().previous_version = old->version;
    if (old->signature && old->signer() != bundle.signer())
      change.warnings.push_back(
          concat("'", bundle.name, "' was ", signer_text(old->signer(), true), " before."));
  }
  for (const Installed& old : before.bundles) {
    if (bundle_named(after, old.name) == nullptr) report(old, Action::removed);
  }
  return change;
}

Result<Change> make_change(const Call& call, Transaction& transaction, const Generation& before,
                           Bundles after, const Bundles& asked, bool dry_run) {
  TENON_TRY(change, plan_change(call, transaction, before, after, asked));
  change.dry_run = dry_run;
  std::ranges::sort(after, {}, &Installed::name);
  if (dry_run || (encode(after) == encode(before.bundles) && transaction.check_links(before))) return change;
  TENON_CHECK(call.proceed());
  TENON_TRY(number, transaction.commit(std::move(after), before.number));
  change.generation = number;
  return change;
}

std::string warnings_text(const std::vector<std::string>& warnings) {
  std::string text;
  for (const auto& warning : warnings) text += concat("warning: ", warning, '\n');
  return text;
}

std::string change_text(const Change& change) {
  std::string text = change.bundles.empty() ? "Nothing to change.\n" : "";
  for (const auto& it : change.bundles) {
    text += concat(it.name, ' ', it.previous_version ? *it.previous_version + " -> " : "", it.version, ": ",
                   name_of(it.action),
                   it.action == Action::removed ? "" : ", " + signer_text(it.signer, it.trusted), '\n',
                   modules_text(it.modules));
  }
  return concat(text, warnings_text(change.warnings),
                change.dry_run ? "This was a dry run: nothing has changed.\n" : "");
}

}  // namespace tenon::bundle
