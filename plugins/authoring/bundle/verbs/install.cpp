#include "change/acceptance.hpp"
#include "change/change.hpp"
#include "change/missing_secrets.hpp"
#include "change/requirements.hpp"
#include "sources/marketplace.hpp"
#include "tenon/contracts/host.hpp"
#include "verbs/verbs.hpp"

namespace tenon::bundle {
namespace {

struct Placing : Consent {
  bool project = false;
  static constexpr auto fields = std::tuple_cat(
      tenon::fields(field("project", &Placing::project, "For this project alone, recorded in tenon.lock")),
      Consent::fields);
};

struct InstallInput : Placing {
  std::vector<std::string> sources;
  static constexpr auto fields =
      std::tuple_cat(tenon::fields(field("file", &InstallInput::sources,
                                         "A file, a URL, a folder, GIT-URL[#REF[:FOLDER]] or NAME@SOURCE. "
                                         "Several are installed together")
                                       .positional()
                                       .not_empty()),
                     Placing::fields);
};

struct UpgradeInput : Placing {
  std::vector<std::string> names;
  static constexpr auto fields = std::tuple_cat(
      tenon::fields(field("name", &UpgradeInput::names, "By default all bundles").positional().defaulted()),
      Placing::fields);
};

/// A bundle that gains a module may also get another name.
bool is_superseded(const Installed& old, const Installed& bundle) {
  return old.name == bundle.name || std::ranges::all_of(old.modules, [&](const InstalledModule& module) {
           return bundle.holds(module.name);
         });
}

/// The set with `added` in place of those that they supersede.
Result<Bundles> set_with(const Bundles& before, const Bundles& added, const Acceptance& acceptance) {
  Bundles after;
  for (const Installed& old : before) {
    bool stays = true;
    for (const Installed& bundle : added) {
      if (!is_superseded(old, bundle)) continue;
      TENON_CHECK(acceptance.check_succession(old, bundle));
      stays = false;
    }
    if (stays) after.push_back(old);
  }
  after.insert(after.end(), added.begin(), added.end());
  return after;
}

/// The first requirement that a source can meet. The others are named when the change is planned.
Result<std::optional<Opened>> open_a_requirement(Call& call, const Store& store, const Step& step,
                                                 bool may_build) {
  for (const auto& [requirement, wanting] :
       absent_requirements(call.instance(), store, step.asked, step.after)) {
    const auto offer = find_module(call, requirement, split(wanting->listed_as.value_or(""), '@').back());
    if (offer && bundle_named(step.asked, offer->name) == nullptr) return open_offer(call, *offer, may_build);
  }
  return std::nullopt;
}

/// Downloads come before this, so that a slow one holds up no other install.
Result<Change> install_opened(std::vector<Opened> opened, const Placing& input, Call& call, Step step = {}) {
  TENON_TRY(acceptance, Acceptance::from(call.instance(), input));
  TENON_TRY(transaction, Transaction::begin(call, input.project ? Scope::project : Scope::user));
  step.dry_run = input.dry_run;
  Generation users;
  if (input.project) {
    TENON_TRY(lock, LockFile::of_project(call.instance()));
    TENON_TRY(own, Store(call.instance(), Scope::user).current());
    step.lock = std::move(lock);
    users = std::move(own);
  }
  TENON_TRY(before, transaction->current());
  step.after = before.bundles;
  for (std::size_t i = 0; i < opened.size(); ++i) {
    TENON_TRY(bundle, transaction->unpack(*opened[i].reader, opened[i].origin));
    if (bundle_named(step.asked, bundle.name) != nullptr)
      return fail(Code::validation, concat("two of the bundles are named '", bundle.name, "'"),
                  "Install one of them.");
    TENON_CHECK(acceptance.check_shadowing(users.bundles, bundle));
    step.asked.push_back(std::move(bundle));
    if (i + 1 < opened.size()) continue;
    TENON_TRY(after, set_with(before.bundles, step.asked, acceptance));
    step.after = std::move(after);
    TENON_TRY(required, open_a_requirement(call, *transaction, step, input.allow_unsigned));
    if (required) TENON_CHECK(acceptance.check_signer(*opened.emplace_back(std::move(*required)).reader));
  }
  return make_change(call, *transaction, before, std::move(step));
}

Result<Change> install_all(const InstallInput& input, Call& call) {
  TENON_TRY(acceptance, Acceptance::from(call.instance(), input));
  std::vector<Opened> all;
  for (const auto& source : input.sources) {
    TENON_TRY(opened, open_source(call, source, call.instance().start_folder(), input.allow_unsigned));
    TENON_CHECK(acceptance.check_signer(*opened.reader));
    all.push_back(std::move(opened));
  }
  return install_opened(std::move(all), input, call);
}

/// The user named no file, so they have not seen what it asks for.
Result<> confirm_new_permissions(const Change& change, const Call& call) {
  const auto gains = [](const ModuleReport& it) {
    return std::ranges::any_of(it.permissions, &ModulePermission::is_new);
  };
  if (std::ranges::none_of(change.bundles,
                           [&](const BundleReport& it) { return std::ranges::any_of(it.modules, gains); }))
    return {};
  auto approved = call.use(
      host::approve, {"an upgrade asks for new permissions", Json{{"preview", change_text(change)}}, true});
  if (!approved && approved.error().code == Code::approval_required) {
    call.print_error(change_text(change));
    approved.error().hint = "Nothing has changed. Read what is marked NEW, and add --yes to accept it.";
  }
  return approved;
}

Result<Change> upgrade(const UpgradeInput& input, Call& call) {
  TENON_TRY(acceptance, Acceptance::from(call.instance(), input));
  TENON_TRY(current, Store(call.instance(), input.project ? Scope::project : Scope::user).current());
  for (const std::string& name : input.names) {
    if (bundle_named(current.bundles, name) != nullptr) continue;
    return fail(Code::not_found, concat("no bundle is named '", one_line(name), "'"),
                "`tenon bundle list` shows them. For a project's, add --project.");
  }
  std::vector<Opened> newer;
  for (const Installed& old : current.bundles) {
    if (!input.names.empty() && !has(input.names, old.name)) continue;
    auto opened = old.listed_as ? open_source(call, *old.listed_as, "/", !old.signature)
                                : open_origin(call, {old.source}, "/", !old.signature);
    if (opened && opened->reader->index().name != old.name)
      opened = fail(Code::conflict, concat("its source now has '", opened->reader->index().name, "'"),
                    "Install that by itself.");
    if (!opened && !input.names.empty()) return fail(opened.error());
    if (!opened) call.log_warning("'", old.name, "' stays as it is: ", opened.error().message);
    if (!opened || opened->reader->sha256() == old.sha256) continue;
    // Where it came from unsigned has been accepted.
    if (old.signature) TENON_CHECK(acceptance.check_signer(*opened->reader));
    newer.push_back(std::move(*opened));
  }
  if (newer.empty()) return Change{.generation = current.number, .dry_run = input.dry_run};
  const auto confirm = [&](const Change& it) { return confirm_new_permissions(it, call); };
  TENON_TRY(change,
            install_opened(std::move(newer), input, call, {.confirm = confirm, .tries_servers = true}));
  ask_for_missing_secrets(change, call);
  return std::move(change);
}

/// The store's lock is free again before anybody is asked.
Result<Change> install(const InstallInput& input, Call& call) {
  TENON_TRY(change, install_all(input, call));
  ask_for_missing_secrets(change, call);
  return std::move(change);
}

}  // namespace

void add_install(Module& module) {
  module.verb("bundle install", "Install bundles, or other agents' plugins", install)
      .set("priority", 40)
      .idempotent()
      .render(change_text);
  module.verb("bundle upgrade", "Get bundles anew from where they came, and show what changed", upgrade)
      .idempotent()
      .render(change_text);
}

}  // namespace tenon::bundle
