// An instance of a module's code.
#pragma once

#include <thread>
#include <vector>

#include "kernel/catalog/module.hpp"
#include "tenon/abi.h"

namespace tenon::runtime {

struct CallState;

struct Running {
  Module& module;
  /// How it calls the host.
  const tenon_host* host = nullptr;
  /// How the host calls it. Its loader sets both.
  const tenon_module* table = nullptr;
  void* instance = nullptr;

  /// The thread that boots it, until that is done. The booter's mutex guards it.
  std::thread::id booting{};
  /// The error of its init, as the module gave it.
  std::optional<Error> failure{};

  /// The calls whose handlers are running, outermost first. The gates' mutex guards both.
  std::vector<const CallState*> inside{};
  bool closed = false;
};

}  // namespace tenon::runtime
