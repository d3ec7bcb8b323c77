// Runs a confined module's library in a worker, and any module's script or commands.
#pragma once

#include "kernel/boot/setup.hpp"
#include "kernel/dispatch/dispatcher.hpp"
#include "worker/proxy.hpp"

namespace tenon::runtime {

/// Works out how a build of a module starts.
class Recipes {
 public:
  Recipes(const Places& places, const Environment& environment, const Settings& settings,
          const Setups& setups, HeldPermissions& permissions, Dispatcher& dispatcher)
      : places_(places),
        environment_(environment),
        settings_(settings),
        setups_(setups),
        permissions_(permissions),
        dispatcher_(dispatcher) {}

  /// `build` and `document` must last as long as the host.
  Result<Proxy::Recipe> of(const Module& module, const Installed& build, const Result<Json>& document) const;
  Result<> check_trusted(const Module& module) const { return setups_.check_trusted(module); }
  /// Starts one that has no module, and says what confines it.
  Result<std::string> try_a_worker() const;

 private:
  Result<WorkerPlan> plan_for(const WorkerNeeds& needs) const;

  const Places& places_;
  const Environment& environment_;
  const Settings& settings_;
  const Setups& setups_;
  HeldPermissions& permissions_;
  Dispatcher& dispatcher_;
};

class WorkerLoader final : public Loader {
 public:
  WorkerLoader(const Recipes& recipes, Booter& booter, Registry& registry)
      : recipes_(recipes), booter_(booter), registry_(registry) {}

  bool takes(const Module& module) const override {
    return module.manifest().runs_programs || (module.confined && !module.manifest().library.empty());
  }
  Result<> create(Running& running, const Accept& accept) override;

  const Recipes& recipes() const { return recipes_; }

  /// Has a new build of a module in a worker take over. After an error the old one goes on.
  Result<> replace(Module& module, std::unique_ptr<Revision> fresh);
  /// Boots a build of a module that has not booted, and shuts it down again.
  Result<> try_out(Module& module, const Installed& build, const Result<Json>& document);
  /// Ends the worker of a module that no call reaches any more, once it is idle.
  void retire(const Module& module);

 private:
  Recipes recipes_;
  Booter& booter_;
  Registry& registry_;
  std::mutex mutex_;
  std::deque<Proxy> proxies_;
};

}  // namespace tenon::runtime
