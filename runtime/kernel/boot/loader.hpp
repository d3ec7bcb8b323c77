// How the kernel reaches a module's code, wherever that runs.
#pragma once

#include <functional>
#include <span>

#include "kernel/boot/running.hpp"

namespace tenon::runtime {

/// Any thread may call it.
class Loader {
 public:
  /// Takes the result of a module's init.
  using Accept = std::function<Result<>(const std::string& answer)>;

  Loader() = default;
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;
  virtual ~Loader() = default;

  /// Whether the module has code that this loader runs. A module that no loader takes is only data.
  virtual bool takes(const Module& module) const = 0;
  /// Sets `table` and `instance`. After an error, also one of `accept`, no instance is left.
  virtual Result<> create(Running& running, const Accept& accept) = 0;

  /// These are about to boot, whichever loader takes them. It may give a thread that prepares them.
  virtual std::jthread expect(std::span<Module* const> /*modules*/) { return {}; }
};

}  // namespace tenon::runtime
