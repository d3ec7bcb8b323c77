// Has a running host take up the modules that are added, built anew or removed.
//
// It reads all folders into a second catalog, as a new host would, and compares. Where only a worker's code
// and contributions have changed, the module stays and gets a new worker. Any other change puts the second
// catalog's module in place of the first's.
#pragma once

#include <set>

#include "kernel/kernel.hpp"
#include "worker/module_watch.hpp"
#include "worker/worker_loader.hpp"

namespace tenon::runtime {

class Reloader {
 public:
  Reloader(Kernel& kernel, WorkerLoader& workers) : kernel_(kernel), workers_(workers) {}

  /// Once the modules are selected, and before any call. From then on it looks before a call now and then, so
  /// an idle host does no work.
  void begin(std::string profile, std::chrono::system_clock::time_point opened_at, bool is_watched);

 private:
  /// What the modules of a second catalog point into.
  struct Reading {
    Places places;
    std::optional<Catalog> catalog;
  };
  using Modules = std::set<const Module*>;

  void look();
  bool sees_change(const Places& places, bool is_watched);
  /// Calls that wait for the modules to be taken up go on.
  void let_calls_in();
  Result<> take_up();
  /// What a module declares at boot may follow from what it consumes, so it boots anew when that changes.
  bool has_new_supplies(const Module& old, const Catalog& read);
  /// Whether `fresh` is to take the place of `old`. `leaving` are those that are known to go by now.
  bool succeeds(Module& old, Module& fresh, const Catalog& catalog, const Modules& leaving);
  /// The same, for a new build. Where that has taken over within `old`, it gives false.
  Result<bool> try_new_build(Module& old, Module& fresh, const Catalog& catalog);
  Result<> vet(const Module& old, const Module& fresh);
  Stamp& known_stamp(const Module& module);

  Kernel& kernel_;
  WorkerLoader& workers_;
  std::string profile_;
  /// The end of time while one thread looks, or takes up what it has seen. The rest belongs to that thread.
  std::atomic<Clock::time_point> next_look_{};
  /// From a change until the registry has it, or until a module's code must run for that.
  std::atomic<bool> holds_calls_ = false;
  ModuleWatch installed_{ModuleWatch::Part::installed};
  ModuleWatch placed_{ModuleWatch::Part::placed};
  Clock::time_point next_look_at_placed_;
  /// For each module, that of the manifest which was last tried.
  std::map<const Module*, Stamp> stamps_;
  std::vector<std::unique_ptr<Reading>> readings_;
};

}  // namespace tenon::runtime
