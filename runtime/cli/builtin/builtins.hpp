// The host's own verbs and services. They are written with the SDK, as the module `host`, and take the
// same road as any other.
#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "cli/builtin/locked_bundles.hpp"
#include "kernel/boot/loader.hpp"

namespace tenon {
class Module;
}

namespace tenon::runtime {

struct Kernel;

/// Starts a worker that has no module, and says what confines it.
using WorkerTrial = std::function<Result<std::string>()>;

class Builtins final : public Loader {
 public:
  Builtins();
  ~Builtins() override;

  /// Becomes the kernel's loader for this module, whose verbs are about that kernel.
  void serve(Kernel& kernel, WorkerTrial try_a_worker);

  const Installed& installed() const { return installed_; }
  Json descriptor(std::size_t place);

  bool takes(const Module& module) const override { return module.is_host(); }
  Result<> create(Running& running, const Accept& accept) override;

 private:
  Kernel* kernel_ = nullptr;
  WorkerTrial try_a_worker_;
  std::optional<LockedBundles> locked_bundles_;
  std::mutex mutex_;
  std::unique_ptr<tenon::Module> declared_;
  Installed installed_;
};

}  // namespace tenon::runtime
