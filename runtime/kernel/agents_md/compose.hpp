// Puts sections together into AGENTS.md, within a size budget. No I/O.
#pragma once

#include <string>
#include <vector>

#include "tenon/contracts/host.hpp"

namespace tenon::runtime {

struct Part {
  std::string module;
  std::string title;
  std::string body;
  int priority = 0;
  /// The higher it is, the longer the part stays when the budget is short.
  int specificity = 0;
};

/// Orders the parts by priority; ties stay in the order given. Parts without a body are left out.
host::AgentsMd compose_agents_md(const std::vector<Part>& parts, std::size_t budget);

}  // namespace tenon::runtime
