#include "tenon/host.hpp"

#include <cstdlib>

#include "host/core.hpp"
#include "settings/selection.hpp"

namespace tenon {

namespace runtime {
namespace {

Result<> displace_others(Core& core, const std::string& name) {
  const auto modules = core.catalog.boot_order();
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

/// Without it there is nothing to call, so its own error is the host's.
Result<> boot_stand_in(Core& core) {
  for (Module* module : core.catalog.boot_order()) {
    const auto booted = module->stands_in ? core.booter.boot(*module) : Result<>();
    const Running* running = module->running;
    if (!booted) return fail(running != nullptr ? running->failure.value_or(booted.error()) : booted.error());
  }
  return {};
}

Result<> assemble(Core& core, const std::string& profile) {
  TENON_TRY(selection, read_selection(core.settings, core.places, core.environment, profile));
  core.catalog.select(selection);
  if (!selection.stand_in.empty()) TENON_CHECK(displace_others(core, selection.stand_in));
  core.registry.emplace(core.catalog.boot_order(),
                        [own = &core.builtins](std::size_t place) { return own->descriptor(place); });
  return core.settings.check(core.catalog);
}

}  // namespace

Core& core_of(Host& host) {
  return *host.core_;
}

}  // namespace runtime

Result<Host> Host::open(HostOptions options) {
  using namespace runtime;
  if (!options.environment) {
    options.environment = [](const char* name) {
      const char* value = std::getenv(name);
      return std::string(value == nullptr ? "" : value);
    };
  }
  TENON_TRY(places, Places::find(options.start, options.prefix, options.environment));
  // The second round, which a changed manifest can make necessary, is always confirmed.
  for (auto checking = Checking::alongside;; checking = Checking::first) {
    TENON_TRY(settings, Settings::read(places, options.config));
    auto core = std::make_unique<Core>(options.environment, places, std::move(settings), checking);
    const auto assembled = assemble(*core, options.profile);
    if (!core->catalog.confirm()) continue;
    TENON_CHECK(assembled);
    core->reloader.begin();
    Host host(std::move(core));
    TENON_CHECK(boot_stand_in(core_of(host)));
    return host;
  }
}

Host::Host(std::unique_ptr<runtime::Core> core) : core_(std::move(core)) {}
Host::Host(Host&&) noexcept = default;

Host::~Host() {
  // A stuck handler may wake at any time and use the host, so that is left in place for it.
  if (core_ && !core_->booter.shut_down()) std::ignore = core_.release();
}

void Host::close_for_exit() {
  core_->booter.shut_down();
  std::ignore = core_.release();
}

Link Host::as(const Caller& caller, bool typed) {
  return {core_->dispatcher.open_door(caller, typed), 0};
}

}  // namespace tenon
