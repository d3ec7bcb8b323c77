#pragma once

#include "tenon/tenon.hpp"

namespace tenon::otel {

/// Without a collector there is no listener, so a run's events cost nothing more.
void add_listener(Module& module);

}  // namespace tenon::otel
