#include "worker/reloader.hpp"

#include <future>

#include "common/version.hpp"
#include "kernel/boot/permissions.hpp"
#include "worker/worker_loader.hpp"

namespace tenon::runtime {
namespace {

constexpr std::chrono::microseconds usual_stat{3};

/// Looking takes a twentieth of the time at most.
Clock::duration pause_after(Clock::duration look) {
  return std::clamp<Clock::duration>(20 * look, std::chrono::milliseconds(10), std::chrono::seconds(1));
}

Stamp stamp_in(std::string_view parent, const Module& module) {
  return Stamp::at(AT_FDCWD, concat(parent, '/', module.installed.load()->subfolder, "/module.json").c_str());
}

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
  const auto& folders = catalog_.folders();
  for (Module* module : catalog_.boot_order()) {
    if (!module->confined || !module->usable()) continue;
    const Installed& found = *module->installed;
    Watched& watched = watched_.emplace_back();
    watched.module = module;
    watched.parent = std::ranges::find(folders, found.parent, &FolderIndex::pinned)->folder();
    watched.stamp = found.stamp.is_known() ? found.stamp : stamp_in(found.parent, *module);
  }
  next_look_ = Clock::now() + pause_after(watched_.size() * usual_stat);
}

void Reloader::look(WorkerLoader& loader) {
  const auto began = Clock::now();
  auto due = next_look_.load();
  if (due > began || !next_look_.compare_exchange_strong(due, Clock::time_point::max())) return;
  std::vector<Watched*> changed;
  for (Watched& it : watched_) {
    if (it.reloading || !it.module->usable()) continue;
    const Stamp now = stamp_in(it.parent, *it.module);
    if (now.size > 0 && std::exchange(it.stamp, now) != now) changed.push_back(&it);
  }
  for (Watched* it : changed) it->reloading = true;
  next_look_ = began + pause_after(Clock::now() - began);

  // Not on this thread: the new build's init may call a module that the thread is inside.
  std::vector<std::future<void>> reloads;
  for (Watched* it : changed) {
    const auto done = std::make_shared<std::promise<void>>();
    reloads.push_back(done->get_future());
    dispatcher_.detach([this, it, done, &loader] {
      const auto reloaded = reload(*it, loader);
      log_.write(reloaded ? TENON_LOG_INFO : TENON_LOG_WARNING, it->module->name,
                 reloaded ? "reloaded"
                          : concat("the old build stays, since the new one cannot be used: ",
                                   reloaded.error().message, ". ", reloaded.error().hint));
      it->reloading = false;
      done->set_value();
    });
  }
  for (const auto& one : reloads) one.wait_until(began + grace_period);
}

Result<> Reloader::reload(const Watched& watched, WorkerLoader& loader) {
  Module& module = *watched.module;
  TENON_TRY(fresh,
            module.read_again(module.provenance == Provenance::installed ? without_links(watched.parent)
                                                                         : std::string(watched.parent)));
  const Manifest& manifest = fresh->installed.manifest;
  // Boot order, settings and guards were worked out from these, and a running host keeps them.
  if (module.manifest().fixed_fingerprint != manifest.fixed_fingerprint) {
    return fail(Code::conflict,
                "its name, requirements, settings, permissions, hooks, \"lazy\" or \"concurrent\" changed",
                "Start Tenon again to use it.");
  }
  TENON_CHECK(check_dependants(catalog_, module, manifest.version));
  return loader.replace(module, std::move(fresh));
}

}  // namespace tenon::runtime
