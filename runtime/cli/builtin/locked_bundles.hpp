// Whether the bundles that tenon.lock lists with a guard are in use.
#pragma once

#include <atomic>

#include "kernel/catalog/catalog.hpp"
#include "kernel/settings/places.hpp"

namespace tenon::runtime {

/// Safe to use from any thread. It reads nothing until it is asked.
class LockedBundles {
 public:
  LockedBundles(const Places& places, const Catalog& catalog) : places_(places), catalog_(catalog) {}

  /// It reads the lock files of this project and of those around it.
  Result<> check();
  /// The same, unless the last check has passed.
  Result<> check_once() { return passed_ ? Result<>() : check(); }

 private:
  Result<> check_project(const std::filesystem::path& root) const;

  const Places& places_;
  const Catalog& catalog_;
  std::atomic<bool> passed_ = false;
};

}  // namespace tenon::runtime
