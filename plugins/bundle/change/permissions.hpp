// What a module may do, in plain words.
#pragma once

#include "format/manifest.hpp"

namespace tenon::bundle {

struct Permission {
  std::string kind;
  std::string value;
  std::string text;
  bool is_new = false;
  static constexpr auto fields = tenon::fields(
      field("kind", &Permission::kind, "Its key in the manifest"), field("value", &Permission::value),
      field("text", &Permission::text), field("new", &Permission::is_new, "The installed version lacks it"));
};

struct ModuleReport {
  std::string name;
  std::string version;
  std::string platform;
  std::vector<Permission> permissions;
  static constexpr auto fields = tenon::fields(
      field("name", &ModuleReport::name), field("version", &ModuleReport::version),
      field("platform", &ModuleReport::platform), field("permissions", &ModuleReport::permissions));
};

/// `earlier` is null for a first install, in which nothing counts as new.
std::vector<Permission> permissions_of(const Manifest& manifest, const Manifest* earlier = nullptr);

std::string modules_text(const std::vector<ModuleReport>& modules);

}  // namespace tenon::bundle
