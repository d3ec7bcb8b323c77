// An instance of a module's code.
#pragma once

#include <thread>
#include <vector>

#include "catalog/module.hpp"
#include "tenon/abi.h"

namespace tenon::runtime {

struct Core;
struct CallState;
class Proxy;

struct Running {
  Core& core;
  Module& module;
  /// Its `context` is this struct.
  tenon_host host;
  const tenon_module* table = nullptr;
  void* instance = nullptr;
  /// The instance, where the module runs in a worker.
  std::shared_ptr<Proxy> proxy{};

  /// The thread that boots it, until that is done. The booter's mutex guards it.
  std::thread::id booting{};
  /// The error of its init, as the module gave it.
  std::optional<Error> failure{};

  /// The calls whose handlers are running, outermost first. The gates' mutex guards both.
  std::vector<const CallState*> inside{};
  bool closed = false;
};

}  // namespace tenon::runtime
