// Notices when the manifest of a module in a worker is replaced, and has the new build take over.
#pragma once

#include <atomic>
#include <chrono>
#include <vector>

#include "catalog/module.hpp"
#include "catalog/stamp.hpp"

namespace tenon::runtime {

struct Core;

class Reloader {
 public:
  explicit Reloader(Core& core) : core_(core) {}

  /// Once the modules are selected, and before any call.
  void begin();

  /// Any thread, before each call. It looks at the files only now and then, so an idle host does no work.
  void tend() {
    if (!watched_.empty() && std::chrono::steady_clock::now() >= next_look_.load()) look();
  }

 private:
  struct Watched {
    Module* module;
    std::string manifest;
    Stamp stamp;
  };

  void look();
  Result<> reload(Module& module);

  Core& core_;
  std::vector<Watched> watched_;
  /// The end of time while one thread looks or reloads.
  std::atomic<std::chrono::steady_clock::time_point> next_look_{};
};

}  // namespace tenon::runtime
