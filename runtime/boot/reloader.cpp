#include "boot/reloader.hpp"

#include <sys/file.h>

#include <future>

#include "host/core.hpp"
#include "tenon/support/version.hpp"
#include "worker/permissions.hpp"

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

/// A module that boots late must still be the one whose manifest the host has read.
void Reloader::pin(Module& module) {
  const Installed& found = *module.installed;
  auto& [real, lock] = sets_[found.parent];
  if (real.empty()) {
    real = without_links(found.parent);
    lock = Descriptor(::open(real.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    ::flock(lock.get(), LOCK_SH | LOCK_NB);
  }
  if (real != found.parent)
    module.installed = &pinned_.emplace_back(Installed{real, found.subfolder, found.manifest});
}

void Reloader::begin() {
  for (Module* module : core_.catalog.boot_order()) {
    if (!module->confined || !module->usable()) continue;
    std::string manifest = module->folder() / "module.json";
    const Stamp stamp = Stamp::at(AT_FDCWD, manifest.c_str());
    Watched& watched = watched_.emplace_back();
    watched.module = module;
    watched.parent = module->installed.load()->parent;
    watched.manifest = std::move(manifest);
    watched.stamp = stamp;
    if (module->provenance == Provenance::installed) pin(*module);
  }
  next_look_ = Clock::now() + least_pause;
}

void Reloader::look() {
  const auto began = Clock::now();
  auto due = next_look_.load();
  if (due > began || !next_look_.compare_exchange_strong(due, Clock::time_point::max())) return;
  std::vector<Watched*> changed;
  for (Watched& it : watched_) {
    if (it.reloading || !it.module->usable()) continue;
    const Stamp now = Stamp::at(AT_FDCWD, it.manifest.c_str());
    if (now.size > 0 && std::exchange(it.stamp, now) != now) changed.push_back(&it);
  }
  for (Watched* it : changed) it->reloading = true;
  next_look_ =
      began + std::clamp<Clock::duration>(20 * (Clock::now() - began), least_pause, std::chrono::seconds(1));

  // Not on this thread: the new build's init may call a module that the thread is inside.
  std::vector<std::future<void>> reloads;
  for (Watched* it : changed) {
    const auto done = std::make_shared<std::promise<void>>();
    reloads.push_back(done->get_future());
    core_.dispatcher.detach([this, it, done] {
      const auto reloaded = reload(*it);
      core_.log.write(reloaded ? TENON_LOG_INFO : TENON_LOG_WARNING, it->module->name,
                      reloaded ? "reloaded"
                               : concat("the old build stays, since the new one cannot be used: ",
                                        reloaded.error().message, ". ", reloaded.error().hint));
      it->reloading = false;
      done->set_value();
    });
  }
  for (const auto& one : reloads) one.wait_until(began + grace_period);
}

Result<> Reloader::reload(const Watched& watched) {
  Module& module = *watched.module;
  TENON_TRY(fresh,
            module.read_again(module.provenance == Provenance::installed ? without_links(watched.parent)
                                                                         : std::string(watched.parent)));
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
