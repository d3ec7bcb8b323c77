#include "tenon/host.hpp"

#include <cstdlib>

#include "host/core.hpp"
#include "settings/selection.hpp"

namespace tenon {

namespace runtime {
namespace {

Result<> assemble(Core& core, const std::string& profile) {
  TENON_TRY(selection, read_selection(core.settings, core.places, core.environment, profile));
  core.catalog.select(selection);
  core.registry.emplace(core.catalog.boot_order(),
                        [own = &core.builtins](std::size_t place) { return own->descriptor(place); });
  return core.settings.check(core.catalog);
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
  // The second round, which a changed manifest can make necessary, is always confirmed.
  for (auto checking = Checking::alongside;; checking = Checking::first) {
    TENON_TRY(settings, Settings::read(places, options.config));
    auto core = std::make_unique<Core>(options.environment, places, std::move(settings), checking);
    const auto assembled = assemble(*core, options.profile);
    if (!core->catalog.confirm()) continue;
    TENON_CHECK(assembled);
    core->reloader.begin();
    return Host(std::move(core));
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
