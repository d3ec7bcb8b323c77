// Checks a list of operations against the rules and against one another, without touching a file.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "view/view.hpp"

namespace tenon::workspace {

/// An operation that passed.
struct Checked {
  const Operation* operation;
  JailedPath path;
  std::optional<JailedPath> to;
  std::string_view content;
  Effect effect = Effect::changed;
  bool independent = false;  ///< A write whose file and folder no earlier operation touches.
  bool spared = false;       ///< A folder that is not pruned after all.
};

/// The result points into `wanted` and `bytes`.
Result<std::vector<Checked>> rehearse(View& view, const Change& wanted, std::string_view bytes);

}  // namespace tenon::workspace
