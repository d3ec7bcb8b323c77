// The values that an action can name: {"input", "value", "steps"}.
#pragma once

#include "tenon/contracts/programs.hpp"

namespace tenon::programs {

/// Replaces each {{PATH}}. One that is a whole string keeps its type. Within a longer `command` it is quoted
/// for the shell, so that a value stays one word.
Result<Json> fill_in(const Json& pattern, const Json& scope);
Result<std::string> fill_in_text(std::string_view pattern, const Json& scope, bool for_shell = false);

Result<bool> holds(const Condition& condition, const Json& scope, const Link& link);

}  // namespace tenon::programs
