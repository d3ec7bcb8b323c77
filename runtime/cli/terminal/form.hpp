// A form of tenon/contracts/asking.hpp, filled in line by line.
#pragma once

#include <functional>
#include <optional>

#include "tenon/json.hpp"

namespace tenon::runtime {

/// Shows a text, and gives the line that is typed next, or nothing at the end of the input.
using Dialogue = std::function<std::optional<std::string>(std::string_view shown)>;

/// Takes the parameters of an elicitation, and gives its result.
Json fill_in_form(const Json& params, const Dialogue& ask);

}  // namespace tenon::runtime
