#include "change/change.hpp"

#include "change/readiness.hpp"
#include "change/requirements.hpp"
#include "change/server_changes.hpp"
#include "common/version.hpp"
#include "store/keyring.hpp"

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

/// A skill's text is no part of its manifest.
std::vector<std::string> changed_files(const Store& store, const Installed& old, const Installed& bundle,
                                       std::string_view module) {
  constexpr std::size_t most_named = 12;
  std::map<std::string, std::array<std::string, 2>> hashes;
  for (const std::size_t side : {0, 1}) {
    for (const Build& build : store.index_of(side == 0 ? old : bundle).value_or(Index()).modules) {
      for (const File& file : build.name == module ? build.files : std::vector<File>())
        hashes[file.path][side] += file.sha256;
    }
  }
  std::vector<std::string> paths;
  for (const auto& [path, both] : hashes) {
    if (both[0] != both[1] && path != manifest_name) paths.push_back(path);
  }
  if (paths.empty()) return {};
  return {concat("the files ", join(std::span(paths).first(std::min(paths.size(), most_named)), ", "),
                 paths.size() > most_named ? concat(" and ", paths.size() - most_named, " more") : "")};
}

Result<std::vector<ModuleReport>> report_modules(const Call& call, const Store& store, const Bundles& before,
                                                 const Installed& bundle) {
  std::vector<ModuleReport> reports;
  for (const auto& module : bundle.modules) {
    TENON_TRY(manifest, Manifest::read(store.module_folder(bundle, module)));
    auto earlier = manifest_among(store, before, module.name);
    if (!earlier || earlier->document != manifest.document)
      TENON_CHECK(check_readiness(call, manifest, earlier ? earlier->document : Json()));
    // All is new in a module that an upgrade brings along.
    if (!earlier && bundle_named(before, bundle.name) != nullptr) earlier.emplace();
    reports.push_back(report_on(manifest, module.platform, earlier ? &*earlier : nullptr));
    if (const Installed* old = bundle_named(before, bundle.name))
      std::ranges::move(changed_files(store, *old, bundle, module.name),
                        std::back_inserter(reports.back().changes));
  }
  return reports;
}

}  // namespace

Result<Change> plan_change(const Call& call, const Store& store, const Generation& before,
                           const Bundles& after, const Bundles& asked) {
  TENON_TRY(warnings, check_requirements(call.instance(), store, before.bundles, after));
  const auto keyring = Keyring::read(call.instance()).value_or(Keyring{});
  Change change{.generation = before.number, .warnings = std::move(warnings), .scope = store.scope()};
  const auto report = [&](const Installed& it, Action action) -> BundleReport& {
    return change.bundles.emplace_back(
        BundleReport{it.name, it.version, action, {}, it.sha256, it.signer(), keyring.trusts(it.signer())});
  };
  for (const Installed& bundle : after) {
    const Installed* old = bundle_named(before.bundles, bundle.name);
    const auto action = action_between(old, bundle);
    if (action == Action::unchanged && bundle_named(asked, bundle.name) == nullptr) continue;
    TENON_TRY(modules, report_modules(call, store, before.bundles, bundle));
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

Result<Change> make_change(Call& call, Transaction& transaction, const Generation& before, Step step) {
  TENON_TRY(change, plan_change(call, transaction, before, step.after, step.asked));
  change.dry_run = step.dry_run;
  if (step.tries_servers) add_server_changes(change, call, transaction, step.after);
  std::ranges::sort(step.after, {}, &Installed::name);
  if (const auto& root = transaction.root(); step.lock) {
    step.lock->follow(before.bundles, step.after, step.asked, transaction);
    for (const Installed& it : step.asked)
      warn_of_source(call, pin(transaction, it, root, root), root, change.warnings);
  }
  if (step.dry_run) return change;
  if (step.confirm) TENON_CHECK(step.confirm(change));
  Bundles coming = step.after;
  std::erase_if(coming, [&](const Installed& it) {
    return action_between(bundle_named(before.bundles, it.name), it) == Action::unchanged;
  });
  TENON_CHECK(prepare_scripts(call, transaction, coming));
  TENON_CHECK(call.proceed());
  if (encode(step.after) != encode(before.bundles) || !transaction.check_links(before)) {
    TENON_TRY(number, transaction.commit(std::move(step.after), before.number, step.lock.has_value()));
    change.generation = number;
  }
  if (step.lock) TENON_CHECK(record_change(transaction, before, *step.lock, change));
  return change;
}

Result<> record_change(Transaction& transaction, const Generation& before, const LockFile& lock,
                       Change& change) {
  change.lock_file = transaction.root() / lock_file_name;
  auto written = lock.write(*change.lock_file);
  if (!written) TENON_CHECK(transaction.return_to(before.number));
  return written;
}

std::string warnings_text(const std::vector<std::string>& warnings) {
  std::string text;
  for (const auto& warning : warnings) text += concat("warning: ", warning, '\n');
  return text;
}

std::string change_text(const Change& change) {
  std::string text = change.bundles.empty() && !change.lock_file ? "Nothing to change.\n" : "";
  for (const auto& it : change.bundles) {
    text += concat(it.name, ' ', it.previous_version ? *it.previous_version + " -> " : "", it.version, ": ",
                   name_of(it.action),
                   it.action == Action::removed ? "" : ", " + signer_text(it.signer, it.trusted), '\n',
                   modules_text(it.modules));
  }
  if (change.scope == Scope::project && !change.bundles.empty()) text += "This is for this project alone.\n";
  if (change.lock_file) text += concat("Recorded in ", one_line(*change.lock_file), ".\n");
  return concat(text, warnings_text(change.warnings),
                change.dry_run ? "This was a dry run: nothing has changed.\n" : "");
}

}  // namespace tenon::bundle
