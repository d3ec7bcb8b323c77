#include "worker/reloader.hpp"

#include <future>

#include "common/version.hpp"
#include "common/vetting.hpp"
#include "kernel/catalog/resolve.hpp"
#include "kernel/settings/project_modules.hpp"
#include "kernel/settings/selection.hpp"
#include "tenon/contracts/host.hpp"

namespace tenon::runtime {
namespace {

using namespace std::chrono_literals;

Stamp stamp_now(const Module& module) {
  return Stamp::at(AT_FDCWD, (module.folder() / "module.json").c_str());
}

/// Those that work now, and would not with the new version.
Result<> check_dependants(const Catalog& running, const Catalog& read, const Module& fresh) {
  const auto version = Version::parse(fresh.manifest().version);
  for (const Module* other : read.boot_order()) {
    const Module* now = module_named(running.by_name(), other->name);
    if (now == nullptr || !now->usable() || !version) continue;
    for (const auto& [name, range, optional] : other->manifest().requirements) {
      if (name != fresh.name || optional || range.empty() || in_range(*version, range) == true) continue;
      return fail(Code::conflict, concat("module '", other->name, "' requires ", name, '@', range),
                  "Upgrade both.");
    }
  }
  return {};
}

/// The modules whose contributions it consumes.
std::set<std::string_view> suppliers_of(const Module& consumer, const Catalog& catalog) {
  std::set<std::string_view> names;
  const auto is_consumed = [&](const Contribution& it) {
    return lists(consumer.manifest().consumes, it.kind);
  };
  for (const Module* module : catalog.boot_order()) {
    if (module->usable() && std::ranges::any_of(module->manifest().contributions, is_consumed))
      names.insert(module->name);
  }
  return names;
}

}  // namespace

bool Reloader::has_new_supplies(const Module& old, const Catalog& read) {
  if (old.manifest().dynamic.empty() || old.manifest().consumes.empty()) return false;
  const auto suppliers = suppliers_of(old, read);
  return suppliers != suppliers_of(old, kernel_.catalog) ||
         std::ranges::any_of(suppliers, [&](std::string_view name) {
           return known_stamp(*module_named(kernel_.catalog.by_name(), name)) !=
                  stamp_now(*module_named(read.by_name(), name));
         });
}

void Reloader::begin(std::string profile, std::chrono::system_clock::time_point opened_at, bool is_watched) {
  const auto modules = kernel_.catalog.boot_order();
  for (const Module* module : modules) {
    if (module->stands_in) return;
    if (module->provenance != Provenance::shipped && !module->installed.load()->stamp.is_known())
      stamps_[module] = stamp_now(*module);
  }
  profile_ = std::move(profile);
  installed_ = ModuleWatch(ModuleWatch::Part::installed, opened_at);
  placed_ = ModuleWatch(ModuleWatch::Part::placed, opened_at);
  // A short command never looks.
  next_look_ = Clock::now() + (is_watched ? 0 : 1) * (10ms + (modules.size() * 60us));
  kernel_.dispatcher.before_each_call([this] {
    if (Clock::now() >= next_look_.load()) look();
    holds_calls_.wait(true);
  });
}

bool Reloader::sees_change(const Places& places, bool is_watched) {
  const bool changed = installed_.sees_change(places);
  const auto began = Clock::now();
  if (began < next_look_at_placed_ && !is_watched) return changed;
  const bool placed = placed_.sees_change(places);
  // Looking at these takes a fiftieth of the time at most, unless the user is editing.
  next_look_at_placed_ = began + std::min<Clock::duration>(50 * (Clock::now() - began), 1s);
  return changed || placed;
}

void Reloader::let_calls_in() {
  holds_calls_ = false;
  holds_calls_.notify_all();
}

void Reloader::look() {
  auto due = next_look_.load();
  if (due > Clock::now() || !next_look_.compare_exchange_strong(due, Clock::time_point::max())) return;
  const Places& places = readings_.empty() ? kernel_.places : readings_.back()->places;
  const bool is_watched = ModuleWatch::wait_for_builds(places);
  const auto began = Clock::now();
  const Clock::duration pause = is_watched ? 0ms : 1ms;
  if (!sees_change(places, is_watched)) return next_look_.store(began + pause);

  holds_calls_ = true;
  // Not on this thread: a new build's init may call a module that the thread is inside.
  const auto done = std::make_shared<std::promise<void>>();
  const auto waiting = done->get_future();
  kernel_.dispatcher.detach([this, done, pause] {
    if (const auto taken = take_up(); !taken)
      kernel_.log.write(TENON_LOG_WARNING, "",
                        concat("the modules stay as they were: ", taken.error().message));
    let_calls_in();
    next_look_ = Clock::now() + pause;
    done->set_value();
  });
  waiting.wait_until(began + grace_period);
  let_calls_in();
}

Result<> Reloader::take_up() {
  TENON_TRY(places, Places::find(kernel_.places.start, kernel_.places.prefix, kernel_.environment));
  if (places.root != kernel_.places.root) return {};
  auto reading = std::make_unique<Reading>(std::move(places));
  const auto running = kernel_.catalog.boot_order();
  const Installed& own = *(*std::ranges::find_if(running, &Module::is_host))->installed;
  Catalog& read = reading->catalog.emplace(reading->places.module_folders, kernel_.places.cache, own,
                                           instances_in(kernel_.settings), Checking::first);
  TENON_TRY(selection, read_selection(kernel_.settings, kernel_.places, read, kernel_.environment, profile_));
  read.select(selection);

  Modules leaving;
  std::map<std::string_view, Module*> chosen;
  for (Module* module : running) {
    if (module_named(read.by_name(), module->name) == nullptr || has_new_supplies(*module, read))
      leaving.insert(module);
  }
  std::vector<Module*> coming;
  std::size_t rank = running.back()->rank;
  for (Module* fresh : read.boot_order()) {
    for (Need& need : fresh->needs) {
      if (chosen.contains(need.module->name)) need.module = chosen[need.module->name];
    }
    Module* old = module_named(kernel_.catalog.by_name(), fresh->name);
    const bool comes = old == nullptr || leaving.contains(old) || succeeds(*old, *fresh, read, leaving);
    chosen[fresh->name] = comes ? fresh : old;
    if (!comes) continue;
    if (old != nullptr) leaving.insert(old);
    fresh->rank = ++rank;
    stamps_[fresh] = stamp_now(*fresh);
    coming.push_back(fresh);
  }

  std::vector<Module*> order;
  std::vector<Module*> gone;
  for (Module* module : running) (leaving.contains(module) ? gone : order).push_back(module);
  order.insert(order.end(), coming.begin(), coming.end());
  if (gone.empty() && coming.empty()) return {};
  readings_.push_back(std::move(reading));
  const auto retirements = kernel_.registry.usable(host::retirement_kind, {});
  kernel_.registry.exchange(gone, coming);
  kernel_.catalog.replace_lists(std::move(order));
  let_calls_in();
  for (const Entry* entry : retirements) {
    if (leaving.contains(entry->module) && entry->module->state() == State::booted)
      std::ignore = kernel_.dispatcher.call_enforcer(*entry, nullptr, Json::object());
  }
  for (const Module* module : gone) {
    workers_.retire(*module);
    if (!chosen.contains(module->name)) kernel_.log.write(TENON_LOG_INFO, module->name, "removed");
  }
  for (const Module* module : coming) {
    const bool broken = module->state() == State::failed || module->state() == State::skipped;
    kernel_.log.write(broken ? TENON_LOG_WARNING : TENON_LOG_INFO, module->name,
                      broken ? concat(module->problem().message, ". ", module->problem().hint) : "taken up");
  }
  return {};
}

Stamp& Reloader::known_stamp(const Module& module) {
  return stamps_.try_emplace(&module, module.installed.load()->stamp).first->second;
}

bool Reloader::succeeds(Module& old, Module& fresh, const Catalog& catalog, const Modules& leaving) {
  if (old.is_host()) return false;
  const Trust trust = fresh.provenance == Provenance::project && fresh.state() == State::disabled
                          ? trust_in(TrustStore(kernel_.places.state), fresh, false)
                          : Trust::given;
  // What the user trusted goes on until they trust the rest, or take their trust back.
  if (old.usable() && trust != Trust::given) return trust == Trust::never_given;

  const bool both_shipped = old.provenance == Provenance::shipped && fresh.provenance == Provenance::shipped;
  const Stamp stamp = both_shipped ? Stamp() : stamp_now(fresh);
  const bool is_rebuilt = !both_shipped && std::exchange(known_stamp(old), stamp) != stamp;
  if (!old.usable()) return is_rebuilt || (fresh.usable() && (old.running == nullptr || !old.is_shipped()));
  const auto taken = is_rebuilt ? try_new_build(old, fresh, catalog) : false;
  if (!taken) {
    kernel_.log.write(TENON_LOG_WARNING, old.name,
                      concat("the old build stays, since the new one cannot be used: ", taken.error().message,
                             ". ", taken.error().hint));
    return false;
  }
  // One that has booted finds a requirement's successor by its name.
  const auto has_left = [&](const Need& need) { return leaving.contains(need.module); };
  return *taken || (std::ranges::any_of(old.needs, has_left) && (old.running == nullptr || !fresh.usable()));
}

Result<bool> Reloader::try_new_build(Module& old, Module& fresh, const Catalog& catalog) {
  if (!fresh.usable()) return fail(fresh.problem());
  let_calls_in();
  const bool is_loaded = old.running != nullptr && !workers_.takes(old);
  if (is_loaded && (old.is_shipped() || (!workers_.takes(fresh) && !fresh.manifest().library.empty())))
    return fail(Code::conflict, "its library is loaded in the host's process",
                "Start Tenon again to use it.");
  TENON_CHECK(check_dependants(kernel_.catalog, catalog, fresh));
  TENON_CHECK(vet(old, fresh));
  // Boot order, settings, guards and the worker's permissions were worked out from what is fixed.
  const bool fits = old.manifest().fixed_fingerprint == fresh.manifest().fixed_fingerprint &&
                    old.provenance == fresh.provenance && old.built_from == fresh.built_from &&
                    old.owner == fresh.owner;
  if (!fits || !workers_.takes(old))
    return workers_.try_out(fresh, *fresh.installed, fresh.document()).map([] { return true; });
  TENON_TRY(revision, fresh.read_again());
  TENON_CHECK(workers_.replace(old, std::move(revision)));
  kernel_.log.write(TENON_LOG_INFO, old.name, "reloaded");
  return false;
}

Result<> Reloader::vet(const Module& old, const Module& fresh) {
  TENON_CHECK(fresh.document());
  const auto ask = [&](const std::string& kind, const builds::Candidate& candidate) -> Result<> {
    for (const Entry* judge : kernel_.registry.usable(builds::vetting_kind, {})) {
      if (judge->name != kind || judge->module->confined) continue;
      const auto verdict = kernel_.dispatcher.call_enforcer(*judge, nullptr, encode(candidate));
      // That says nothing of the build.
      if (!verdict && verdict.error().code != Code::db_busy) return fail(verdict.error());
    }
    return {};
  };
  // The old manifest may be gone from the disk by now, but its summary is not.
  Json replaced;
  for (const Contribution& it : old.manifest().contributions)
    replaced["contributions"].push_back(Json{{"kind", it.kind}});
  return builds::vet_each_kind(*fresh.document(), replaced,
                               {.module = std::string(fresh.name), .confined = fresh.confined}, ask);
}

}  // namespace tenon::runtime
