#include "kernel/kernel.hpp"

#include <set>

#include "kernel/settings/selection.hpp"

namespace tenon::runtime {
namespace {

Result<> displace_others(const Catalog& catalog, const std::string& name) {
  const auto modules = catalog.boot_order();
  const auto found = std::ranges::find(modules, name, &Module::name);
  if (found == modules.end())
    return fail(Code::validation, concat("the profile's stand-in '", name, "' is not installed"),
                "Correct the profile.");
  Module& stand_in = **found;
  for (Module* module : modules) module->displaced = module != &stand_in;
  for (const Need& need : stand_in.needs) need.module->displaced = false;
  stand_in.stands_in = true;
  return {};
}

}  // namespace

Kernel::Kernel(Environment given_environment, Places given_places, Settings given_settings,
               const Installed& own, Registry::DescribeOwn describe_own, Checking checking)
    : environment(std::move(given_environment)),
      places(std::move(given_places)),
      settings(std::move(given_settings)),
      log(environment("TENON_LOG")),
      catalog(places.module_folders, places.cache, own, instances_in(settings), checking),
      registry(std::move(describe_own)) {
  booter.add(libraries);
}

Result<> Kernel::select(const std::string& profile) {
  TENON_TRY(selection, read_selection(settings, places, catalog, environment, profile));
  catalog.select(selection);
  if (!selection.stand_in.empty()) TENON_CHECK(displace_others(catalog, selection.stand_in));
  registry.enter_all(catalog.boot_order());
  return settings.check(catalog);
}

bool Kernel::shut_down() {
  const auto booted = booter.close();
  libraries.save();
  dispatcher.cancel_all();
  const auto patience = Clock::now() + grace_period;
  std::set<const Module*> kept;
  for (Running* running : booted) {
    const Module& module = running->module;
    if (!kept.contains(&module) && !dispatcher.gates().close(*running, patience)) {
      log.write(TENON_LOG_WARNING, module.name,
                "a handler ignores its cancellation, so the module is not shut down");
      kept.insert(&module);
    }
    if (kept.contains(&module)) {
      for (const Need& need : module.needs) kept.insert(need.module);
      continue;
    }
    dispatcher.detach_from(*running);
    if (running->table->destroy != nullptr) running->table->destroy(running->instance);
    dispatcher.end_calls_into(module);
    log.write(TENON_LOG_DEBUG, module.name, "shut down");
  }
  return dispatcher.wait_for_threads(patience) && kept.empty();
}

}  // namespace tenon::runtime
