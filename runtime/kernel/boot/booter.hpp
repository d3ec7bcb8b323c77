// Boots modules when they are first needed, and shuts them down in reverse.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <span>

#include "boot/checked_libraries.hpp"
#include "boot/running.hpp"

namespace tenon::runtime {

/// Safe to use from any thread.
class Booter {
 public:
  Booter(Core& core, std::filesystem::path cache_file) : core_(core), checked_(std::move(cache_file)) {}

  /// Boots these and what they need, in boot order. Each one's state then tells how it went.
  void boot(std::span<Module* const> wanted);
  /// Fails with the reason where the module cannot be used.
  Result<> boot(Module& module);
  /// Boots the modules that add contributions of this kind at boot. Returns whether there are any.
  bool boot_dynamic(std::string_view kind);

  /// Has a new build of a confined module take over. After an error the old one goes on.
  Result<> replace(Module& module, std::unique_ptr<Revision> fresh);
  /// Of a confined module. They stay the same for as long as the host.
  Result<const Permissions*> permissions_of(const Module& module);

  /// Returns false if a handler is stuck. Its module and what that needs then stay alive.
  bool shut_down();

 private:
  /// `loaded` may be null.
  void boot_one(Module& module, const tenon_module* loaded);
  void give_up_on(Module& module, const Error& cause);
  Result<const tenon_module*> load(const Module& module);
  Result<> create(Running& running);
  Result<> create_in_worker(Running& running);
  /// Boots a build of a module that has not booted, and shuts it down again.
  Result<> try_out(Module& module, const Revision& fresh);
  Result<> add_dynamic(Module& module, const std::string& answer);

  Core& core_;
  CheckedLibraries checked_;
  std::mutex mutex_;
  std::condition_variable settled_;
  std::deque<Running> instances_;
  std::vector<Running*> booted_;
  bool closing_ = false;

  std::mutex permissions_mutex_;
  std::map<const Module*, Permissions> permissions_;
};

}  // namespace tenon::runtime
