// What trusting a project's file or module would allow that is not allowed now.
#pragma once

#include "cli/builtin/module_snapshot.hpp"
#include "kernel/settings/shape.hpp"

namespace tenon::runtime {

struct Grant {
  std::string source;
  std::string text;
  bool is_new = true;
  static constexpr auto fields = tenon::fields(
      field("source", &Grant::source, "The settings file, or the module's folder"),
      field("text", &Grant::text), field("new", &Grant::is_new, "What was last trusted there lacks it"));
};

/// Each value that is no restriction. `current` is all the settings as they apply now.
std::vector<Grant> grants_of(const Layer& layer, const SettingsShape& shape,
                             const std::map<std::string, Source>& current, const TrustStore& store);

std::vector<Grant> grants_of(const ModuleSnapshot& module, const TrustStore& store);

}  // namespace tenon::runtime
