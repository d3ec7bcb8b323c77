// Turns each changing call into an entry.
#pragma once

#include "tenon/tenon.hpp"

namespace tenon::audit {

void add_hook(Module& module);

}  // namespace tenon::audit
