#pragma once

#include "tenon/module.hpp"

namespace tenon::remote {

/// Declares each verb and tool of the server that TENON_REMOTE names, with a handler that calls it there.
Result<> mirror_server(Instance& instance, Module& module);

}  // namespace tenon::remote
