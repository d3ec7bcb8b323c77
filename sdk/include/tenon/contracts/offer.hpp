// For a module that is a door: it serves a caller who is somewhere else, such as an MCP client.
#pragma once

#include <string>
#include <vector>

#include "tenon/link.hpp"

namespace tenon::host {

/// In the run context, under `offer_key`. Beneath it, listings, AGENTS.md and host.command know only the
/// named modules' contributions of these kinds, and the host's own. Guards still apply, and a module may
/// still call what it knows by name. A nested call can only narrow it.
struct Offer {
  std::vector<std::string> modules;
  std::vector<std::string> kinds;
  bool own = false;
  static constexpr auto fields =
      tenon::fields(field("modules", &Offer::modules), field("kinds", &Offer::kinds),
                    field("own", &Offer::own, "Also all that does not come with Tenon"));
};

inline constexpr std::string_view offer_key = "offer";

}  // namespace tenon::host
