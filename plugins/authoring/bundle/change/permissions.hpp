// The report on what a bundle's modules may do.
#pragma once

#include "format/manifest.hpp"

namespace tenon::bundle {

struct ModuleReport {
  std::string name;
  std::string version;
  std::string platform;
  std::vector<ModulePermission> permissions;
  static constexpr auto fields = tenon::fields(
      field("name", &ModuleReport::name), field("version", &ModuleReport::version),
      field("platform", &ModuleReport::platform), field("permissions", &ModuleReport::permissions));
};

/// `earlier` is null for a first install, in which nothing counts as new.
std::vector<ModulePermission> permissions_of(const Manifest& manifest, const Manifest* earlier = nullptr);

std::string modules_text(const std::vector<ModuleReport>& modules);

}  // namespace tenon::bundle
