// Runs a module's library in the host's own process.
#pragma once

#include <future>

#include "kernel/boot/checked_libraries.hpp"
#include "kernel/boot/loader.hpp"
#include "kernel/boot/setup.hpp"

namespace tenon::runtime {

class LibraryLoader final : public Loader {
 public:
  LibraryLoader(const Setups& setups, std::filesystem::path cache_file)
      : setups_(setups), checked_(std::move(cache_file)) {}

  bool takes(const Module& module) const override {
    return !module.confined && !module.manifest().library.empty();
  }
  Result<> create(Running& running, const Accept& accept) override;
  std::jthread expect(std::span<Module* const> modules) override;

  /// Remembers for later hosts which libraries matched their manifests.
  void save() { checked_.save(); }

 private:
  Result<const tenon_module*> load(const Module& module);

  const Setups& setups_;
  CheckedLibraries checked_;
  std::mutex mutex_;
  std::map<const Module*, std::shared_future<const tenon_module*>> loaded_early_;
};

}  // namespace tenon::runtime
