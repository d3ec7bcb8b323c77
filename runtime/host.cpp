// Puts the layers together: the kernel, with the loaders for the host's own module and for workers.

#include "tenon/host.hpp"

#include <cstdlib>

#include "cli/builtin/builtins.hpp"
#include "kernel/kernel.hpp"
#include "worker/reloader.hpp"

namespace tenon {
namespace runtime {

struct Assembly {
  Assembly(const Environment& environment, const Places& places, Settings settings, Checking checking)
      : kernel(
            environment, places, std::move(settings), builtins.installed(),
            [this](std::size_t place) { return builtins.descriptor(place); }, checking) {
    builtins.serve(kernel, [this] { return workers.recipes().try_a_worker(); });
    kernel.booter.add(workers);
  }

  Builtins builtins;
  Kernel kernel;
  WorkerLoader workers{{kernel.places, kernel.environment, kernel.settings, kernel.setups, kernel.permissions,
                        kernel.dispatcher},
                       kernel.booter,
                       kernel.registry};
  Reloader reloader{kernel, workers};
};

Kernel& kernel_of(Host& host) {
  return host.parts_->kernel;
}

namespace {

/// Without it there is nothing to call, so its own error is the host's.
Result<> boot_stand_in(const Catalog& catalog, Booter& booter) {
  for (Module* module : catalog.boot_order()) {
    const auto booted = module->stands_in ? booter.boot(*module) : Result<>();
    const Running* running = module->running;
    if (!booted) return fail(running != nullptr ? running->failure.value_or(booted.error()) : booted.error());
  }
  return {};
}

}  // namespace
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
  const bool is_watched = ModuleWatch::wait_for_builds(places);
  const auto opened_at = std::chrono::system_clock::now();
  // The second round, which a changed manifest can make necessary, is always confirmed.
  for (auto checking = Checking::alongside;; checking = Checking::first) {
    TENON_TRY(settings, Settings::read(places, options.config));
    auto parts = std::make_unique<Assembly>(options.environment, places, std::move(settings), checking);
    Kernel& kernel = parts->kernel;
    const auto selected = kernel.select(options.profile);
    if (!kernel.catalog.confirm()) continue;
    TENON_CHECK(selected);
    parts->reloader.begin(options.profile, opened_at, is_watched);
    Host host(std::move(parts));
    TENON_CHECK(boot_stand_in(kernel.catalog, kernel.booter));
    return host;
  }
}

Host::Host(std::unique_ptr<runtime::Assembly> parts) : parts_(std::move(parts)) {}
Host::Host(Host&&) noexcept = default;

Host::~Host() {
  // A stuck handler may wake at any time and use the host, so that is left in place for it.
  if (parts_ && !parts_->kernel.shut_down()) std::ignore = parts_.release();
}

void Host::close_for_exit() {
  parts_->kernel.shut_down();
  std::ignore = parts_.release();
}

Link Host::as(const Caller& caller, bool typed) {
  return {parts_->kernel.dispatcher.open_door(caller, typed), 0};
}

}  // namespace tenon
