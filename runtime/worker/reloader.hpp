// Notices when the manifest of a module in a worker is replaced, and has the new build take over.
#pragma once

#include <atomic>
#include <chrono>
#include <deque>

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
    /// Where its folder is looked for, which may be a link to an installer's latest set of modules.
    std::string_view parent;
    Stamp stamp;
    std::atomic<bool> reloading = false;
  };

  void look();
  Result<> reload(const Watched& watched);

  Core& core_;
  std::deque<Watched> watched_;
  /// The end of time while one thread looks.
  std::atomic<std::chrono::steady_clock::time_point> next_look_{};
};

}  // namespace tenon::runtime
