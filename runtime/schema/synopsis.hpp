// A verb's arguments, written out for people and models.
#pragma once

#include <string>
#include <vector>

#include "schema/shape.hpp"

namespace tenon::runtime {

struct FlagSummary {
  std::string flag;  ///< With its dashes, and dotted for a nested field.
  Shape shape;
  std::string placeholder;  ///< Such as N or TEXT. Empty for a switch.
  std::string short_flag;
  bool required = false;
  bool positional = false;
};

/// Positional fields first, in their order. It points into `descriptor`.
std::vector<FlagSummary> flags_of(const Json& descriptor);

/// Such as "NAME [--times N]".
std::string synopsis_of(const Json& descriptor);

}  // namespace tenon::runtime
