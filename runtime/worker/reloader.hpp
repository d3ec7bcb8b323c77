// Notices when the manifest of a module in a worker is replaced, and has the new build take over.
#pragma once

#include <atomic>
#include <chrono>
#include <deque>

#include "kernel/dispatch/dispatcher.hpp"

namespace tenon::runtime {

class WorkerLoader;

class Reloader {
 public:
  Reloader(const Catalog& catalog, Dispatcher& dispatcher, Log& log)
      : catalog_(catalog), dispatcher_(dispatcher), log_(log) {}

  /// Once the modules are selected, and before any call.
  void begin();

  /// Any thread, before each call. It looks at the files only now and then, so an idle host does no work.
  void tend(WorkerLoader& loader) {
    if (!watched_.empty() && std::chrono::steady_clock::now() >= next_look_.load()) look(loader);
  }

 private:
  struct Watched {
    Module* module;
    /// Where its folder is looked for, which may be a link to an installer's latest set of modules.
    std::string_view parent;
    Stamp stamp;
    std::atomic<bool> reloading = false;
  };

  void look(WorkerLoader& loader);
  Result<> reload(const Watched& watched, WorkerLoader& loader);

  const Catalog& catalog_;
  Dispatcher& dispatcher_;
  Log& log_;
  std::deque<Watched> watched_;
  /// The end of time while one thread looks.
  std::atomic<std::chrono::steady_clock::time_point> next_look_{};
};

}  // namespace tenon::runtime
