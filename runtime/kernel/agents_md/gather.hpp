// Collects the parts of AGENTS.md from the registry and the project.
#pragma once

#include "kernel/agents_md/compose.hpp"
#include "kernel/boot/booter.hpp"

namespace tenon::runtime {

struct AgentsMdScope {
  /// Whom it is for. Only what this caller can use appears.
  Viewer reader;
  std::optional<std::size_t> budget;
  bool title = true;
  bool project_files = true;
  /// As in host::AgentsMdRequest.
  bool tools = true;
  bool verbs = true;
};

class AgentsMdWriter {
 public:
  AgentsMdWriter(const Places& places, const Catalog& catalog, const Registry& registry, Booter& booter,
                 Log& log, const SettingsView& settings)
      : places_(places),
        catalog_(catalog),
        registry_(registry),
        booter_(booter),
        log_(log),
        settings_(settings) {}

  /// Computed fragments are called through `link`. One that fails is left out, with a warning.
  host::AgentsMd generate(const Link& link, const AgentsMdScope& scope) const;

 private:
  std::map<const Entry*, std::string> compute_fragments(const Link& link, const AgentsMdScope& scope) const;
  Result<> check_is_visible(const Link& link, const std::filesystem::path& name) const;
  void add_project_files(std::vector<Part>& parts, const Link& link, const Viewer& viewer) const;

  const Places& places_;
  const Catalog& catalog_;
  const Registry& registry_;
  Booter& booter_;
  Log& log_;
  const SettingsView& settings_;
};

}  // namespace tenon::runtime
