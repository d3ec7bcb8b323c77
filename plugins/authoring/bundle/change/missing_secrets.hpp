// The secrets that newly installed modules declare, and the user has not set.
#pragma once

#include "change/change.hpp"

namespace tenon::bundle {

/// Asks for each where a person is at the terminal. The others become warnings that say how to set them.
void ask_for_missing_secrets(Change& change, Call& call);

}  // namespace tenon::bundle
