// Asks for a command when its effects call for that, and not for its words.
#pragma once

#include "sandbox.hpp"

namespace tenon::sandbox {

/// Makes `job` ask before its first change to the user's files, unless a rule has decided on it. Where the
/// sandbox does not hold all its effects, this asks at once.
Result<> require_consent(Call& call, Job& job);

}  // namespace tenon::sandbox
