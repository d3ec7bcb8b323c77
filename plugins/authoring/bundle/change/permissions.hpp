// The report on what a bundle's modules may do.
#pragma once

#include "format/manifest.hpp"

namespace tenon::bundle {

/// A tool, skill, server, command or agent.
struct Part {
  std::string kind;
  std::string name;
  std::string description;
  static constexpr auto fields = tenon::fields(field("kind", &Part::kind), field("name", &Part::name),
                                               field("description", &Part::description));
};

struct ModuleReport {
  std::string name;
  std::string version;
  std::string platform;
  std::vector<ModulePermission> permissions;
  std::vector<Part> parts;
  std::vector<std::string> left_out;
  std::vector<std::string> changes{};
  static constexpr auto fields = tenon::fields(
      field("name", &ModuleReport::name), field("version", &ModuleReport::version),
      field("platform", &ModuleReport::platform), field("permissions", &ModuleReport::permissions),
      field("parts", &ModuleReport::parts),
      field("leftOut", &ModuleReport::left_out, "What Tenon cannot use of another agent's plugin"),
      field("changes", &ModuleReport::changes, "Since the installed version"));
};

std::vector<std::string> changes_between(const std::vector<Part>& before, const std::vector<Part>& after);

/// `earlier` is null for a first install, in which nothing counts as new.
ModuleReport report_on(const Manifest& manifest, const std::string& platform,
                       const Manifest* earlier = nullptr);

std::string modules_text(const std::vector<ModuleReport>& modules);

}  // namespace tenon::bundle
