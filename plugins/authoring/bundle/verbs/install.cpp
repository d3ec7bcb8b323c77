#include "change/acceptance.hpp"
#include "change/change.hpp"
#include "change/missing_secrets.hpp"
#include "change/source.hpp"
#include "verbs/verbs.hpp"

namespace tenon::bundle {
namespace {

struct InstallInput : Consent {
  std::vector<std::string> sources;
  bool project = false;
  static constexpr auto fields = std::tuple_cat(
      tenon::fields(
          field("file", &InstallInput::sources, "A bundle's file or URL. Several are installed together")
              .positional()
              .not_empty(),
          field("project", &InstallInput::project, "For this project alone, recorded in tenon.lock")),
      Consent::fields);
};

/// A bundle that gains a module may also get another name.
bool is_superseded(const Installed& old, const Installed& bundle) {
  return old.name == bundle.name || std::ranges::all_of(old.modules, [&](const InstalledModule& module) {
           return bundle.holds(module.name);
         });
}

Result<Change> install_all(const InstallInput& input, Call& call) {
  const auto start = call.instance().start_folder();
  TENON_TRY(acceptance, Acceptance::from(call.instance(), input));
  // Downloads come first, so that a slow one holds up no other install.
  std::vector<std::unique_ptr<Reader>> readers;
  for (const auto& source : input.sources) {
    TENON_TRY(reader, open_source(call, source, start));
    TENON_CHECK(acceptance.check_signer(*reader));
    readers.push_back(std::move(reader));
  }

  TENON_TRY(transaction, Transaction::begin(call, input.project ? Scope::project : Scope::user));
  Step step{.dry_run = input.dry_run};
  Generation users;
  if (input.project) {
    TENON_TRY(lock, LockFile::of_project(call.instance()));
    TENON_TRY(own, Store(call.instance(), Scope::user).current());
    step.lock = std::move(lock);
    users = std::move(own);
  }
  TENON_TRY(before, transaction->current());
  Bundles& added = step.asked;
  for (std::size_t i = 0; i < readers.size(); ++i) {
    TENON_TRY(bundle, transaction->unpack(*readers[i], recorded_source(input.sources[i], start)));
    if (bundle_named(added, bundle.name) != nullptr)
      return fail(Code::validation, concat("two of the bundles are named '", bundle.name, "'"),
                  "Install one of them.");
    TENON_CHECK(acceptance.check_shadowing(users.bundles, bundle));
    added.push_back(std::move(bundle));
  }
  Bundles& after = step.after;
  for (const Installed& old : before.bundles) {
    bool stays = true;
    for (const Installed& bundle : added) {
      if (!is_superseded(old, bundle)) continue;
      TENON_CHECK(acceptance.check_succession(old, bundle));
      stays = false;
    }
    if (stays) after.push_back(old);
  }
  after.insert(after.end(), added.begin(), added.end());
  return make_change(call, *transaction, before, std::move(step));
}

/// The store's lock is free again before anybody is asked.
Result<Change> install(const InstallInput& input, Call& call) {
  TENON_TRY(change, install_all(input, call));
  ask_for_missing_secrets(change, call);
  return std::move(change);
}

}  // namespace

void add_install(Module& module) {
  module.verb("bundle install", "Install or upgrade bundles", install).idempotent().render(change_text);
}

}  // namespace tenon::bundle
