// Collects the parts of AGENTS.md from the registry and the project.
#pragma once

#include "agents_md/compose.hpp"
#include "catalog/registry.hpp"

namespace tenon::runtime {

struct Core;

struct AgentsMdScope {
  /// Whom it is for. Only what this caller can use appears.
  Viewer reader;
  std::optional<std::size_t> budget;
  bool title = true;
  bool project_files = true;
};

/// Computed fragments are called through `link`. One that fails is left out, with a warning.
host::AgentsMd generate_agents_md(Core& core, const Link& link, const AgentsMdScope& scope);

}  // namespace tenon::runtime
