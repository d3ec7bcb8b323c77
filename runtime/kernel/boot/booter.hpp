// Boots modules when they are first needed.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "kernel/boot/loader.hpp"
#include "kernel/catalog/registry.hpp"
#include "kernel/log.hpp"
#include "kernel/settings/settings.hpp"

namespace tenon::runtime {

/// For a call that comes too late.
Error shut_down(const Module& module);

/// The contributions in the result of an init.
Result<Json> added_at_boot(const std::string& answer);

/// Safe to use from any thread, once it has its loaders.
class Booter {
 public:
  /// Gives an instance its way to call the host.
  using Connect = std::function<const tenon_host*(Running&)>;

  Booter(const Catalog& catalog, Registry& registry, const Settings& settings, Log& log, Connect connect)
      : catalog_(catalog),
        registry_(registry),
        settings_(settings),
        log_(log),
        connect_(std::move(connect)) {}

  void add(Loader& loader) { loaders_.push_back(&loader); }

  /// Boots these and what they need, but for lazy requirements, in boot order. Each one's state then tells
  /// how it went.
  void boot(std::span<Module* const> wanted);
  /// Fails with the reason where the module cannot be used.
  Result<> boot(Module& module);
  /// Boots the modules that add contributions of this kind at boot. Returns whether there are any.
  bool boot_dynamic(std::string_view kind);

  /// An instance that no call reaches, for trying out a build. What it requires has booted.
  Running& trial_of(Module& module);
  /// The module's instance, once its boot has ended. Where none has begun, it gives null after `unbooted`,
  /// during which none begins.
  Result<const Running*> settled(const Module& module, const std::function<Result<>()>& unbooted);

  /// Lets no more boot, and gives those that have in the order of their shutdown.
  std::vector<Running*> close();

 private:
  void boot_one(Module& module);
  /// With mutex_ held.
  Running& add_instance(Module& module);
  Result<> create(Running& running, Loader& loader);
  void give_up_on(Module& module, const Error& cause);

  const Catalog& catalog_;
  Registry& registry_;
  const Settings& settings_;
  Log& log_;
  Connect connect_;
  std::vector<Loader*> loaders_;

  std::mutex mutex_;
  std::condition_variable settled_;
  std::deque<Running> instances_;
  std::vector<Running*> booted_;
  std::atomic<bool> closing_ = false;
};

}  // namespace tenon::runtime
