// What a manifest's permissions come to on this machine, and how two sets compare.
#pragma once

#include <map>

#include "common/worker_rules.hpp"
#include "kernel/catalog/module.hpp"
#include "kernel/settings/places.hpp"
#include "tenon/caller.hpp"

namespace tenon::runtime {

/// A manifest's path, made absolute.
std::filesystem::path place_of(const std::string& written, const Places& places);

/// Absolute and normal, with the links in its existing part followed.
std::string without_links(const std::filesystem::path& path);

/// The permissions of confined modules, which stay the same for as long as the host. Safe to use from any
/// thread.
class HeldPermissions {
 public:
  explicit HeldPermissions(const Places& places) : places_(places) {}

  Result<const Permissions*> of(const Module& module);
  const std::filesystem::path& root() const { return places_.root; }

 private:
  const Places& places_;
  std::mutex mutex_;
  std::map<const Module*, Permissions> resolved_;
};

/// What both allow.
Permissions intersect(const Permissions& one, const Permissions& other);

/// Something that `wanted` allows and `held` does not, such as "use the network". Empty if there is nothing.
std::string excess(const Permissions& wanted, const Permissions& held);

}  // namespace tenon::runtime
