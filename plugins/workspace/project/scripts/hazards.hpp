// What keeps a command from being validation: it fixes, watches, deploys or publishes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "scripts/invocation.hpp"

namespace tenon::project {

struct Hazard {
  /// Such as "fixes files".
  std::string_view effect;
  /// The word that shows it.
  std::string cause;
};

/// With `unwatched`, a caller has passed --watch=false or the like, which overrides the command's own flag.
std::optional<Hazard> hazard_of(const Invocation& command, bool unwatched);

/// The effect that a script's name announces, or "".
std::string_view effect_of_name(std::string_view name);

/// Whether a body is empty, does nothing, or only says that there is nothing to run.
bool is_placeholder(std::string_view body);

}  // namespace tenon::project
