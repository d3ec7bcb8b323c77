// What the driver is asked to do.
#pragma once

#include "tenon/codec.hpp"

namespace tenon::authoring::probe {

/// Calls to one contribution.
struct Trial {
  /// Such as "the tool 'weather_hello'".
  std::string label;
  std::string kind;
  std::string name;
  std::optional<std::string> module;
  bool as_agent = false;
  /// The plainest come first.
  std::vector<Json> inputs;
  /// A script has no witness. It runs in a worker, whose errors tell what went wrong.
  bool witnessed = true;

  static constexpr auto fields =
      tenon::fields(field("label", &Trial::label), field("kind", &Trial::kind), field("name", &Trial::name),
                    field("module", &Trial::module), field("asAgent", &Trial::as_agent),
                    field("inputs", &Trial::inputs), field("witnessed", &Trial::witnessed));
};

}  // namespace tenon::authoring::probe
