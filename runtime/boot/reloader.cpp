#include "boot/reloader.hpp"

#include <future>

#include "host/core.hpp"
#include "tenon/support/version.hpp"

namespace tenon::runtime {
namespace {

constexpr std::chrono::milliseconds least_pause{10};

Result<> check_dependants(const Catalog& catalog, const Module& module, std::string_view version) {
  for (const Module* other : catalog.boot_order()) {
    if (!other->usable() || std::ranges::find(other->needs, &module, &Need::module) == other->needs.end())
      continue;
    for (const auto& [name, range, optional] : other->manifest().requirements) {
      if (name != module.name || range.empty() || in_range(*Version::parse(version), range) == true) continue;
      return fail(Code::conflict, concat("module '", other->name, "' requires ", name, '@', range),
                  "Upgrade both, and start Tenon again.");
    }
  }
  return {};
}

}  // namespace

void Reloader::begin() {
  for (Module* module : core_.catalog.boot_order()) {
    if (!module->confined || !module->usable()) continue;
    std::string manifest = module->folder() / "module.json";
    const Stamp stamp = Stamp::at(AT_FDCWD, manifest.c_str());
    watched_.push_back({module, std::move(manifest), stamp});
  }
  next_look_ = Clock::now() + least_pause;
}

void Reloader::look() {
  const auto began = Clock::now();
  auto due = next_look_.load();
  if (due > began || !next_look_.compare_exchange_strong(due, Clock::time_point::max())) return;
  std::vector<Module*> changed;
  for (auto& [module, manifest, stamp] : watched_) {
    const Stamp now = Stamp::at(AT_FDCWD, manifest.c_str());
    if (now.size > 0 && std::exchange(stamp, now) != now && module->usable()) changed.push_back(module);
  }
  const auto pause = std::max<Clock::duration>(least_pause, 20 * (Clock::now() - began));
  if (changed.empty())
    return next_look_.store(began + std::min<Clock::duration>(pause, std::chrono::seconds(1)));

  // Not on this thread: the new build's init may call a module that the thread is inside.
  const auto done = std::make_shared<std::promise<void>>();
  core_.dispatcher.detach([this, changed, done] {
    for (Module* module : changed) {
      const auto reloaded = reload(*module);
      core_.log.write(reloaded ? TENON_LOG_INFO : TENON_LOG_WARNING, module->name,
                      reloaded ? "reloaded"
                               : concat("the old build stays, since the new one cannot be used: ",
                                        reloaded.error().message, ". ", reloaded.error().hint));
    }
    next_look_ = Clock::time_point();
    done->set_value();
  });
  done->get_future().wait_for(grace_period);
}

Result<> Reloader::reload(Module& module) {
  TENON_TRY(fresh, module.read_again());
  const Manifest& manifest = fresh->installed.manifest;
  // Boot order, settings and guards were worked out from these, and a running host keeps them.
  if (module.manifest().fixed_fingerprint != manifest.fixed_fingerprint) {
    return fail(Code::conflict,
                "its name, requirements, settings, permissions, hooks or \"concurrent\" changed",
                "Start Tenon again to use it.");
  }
  TENON_CHECK(check_dependants(core_.catalog, module, manifest.version));
  return core_.booter.replace(module, std::move(fresh));
}

}  // namespace tenon::runtime
