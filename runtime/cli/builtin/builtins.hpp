// The host's own verbs and services. They are written with the SDK, as the module `host`, and take the
// same road as any other.
#pragma once

#include <memory>
#include <mutex>

#include "catalog/index.hpp"
#include "tenon/abi.h"

namespace tenon {
class Module;
}

namespace tenon::runtime {

struct Core;

class Builtins {
 public:
  /// It keeps `core`, and uses it only in calls.
  explicit Builtins(Core& core);
  Builtins(const Builtins&) = delete;
  Builtins& operator=(const Builtins&) = delete;
  ~Builtins();

  const Installed& installed() const { return installed_; }
  Json descriptor(std::size_t place);

  static const tenon_module& table();
  void* create(const tenon_host* host, tenon_bytes setup, const tenon_sink* out);

 private:
  Core& core_;
  std::mutex mutex_;
  std::unique_ptr<tenon::Module> declared_;
  Installed installed_;
};

}  // namespace tenon::runtime
