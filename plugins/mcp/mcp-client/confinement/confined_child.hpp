// A server in a sandbox of its own.
#pragma once

#include "tenon/contracts/apart.hpp"
#include "transports/child.hpp"

namespace tenon::mcp {

/// The two functions run on another thread, until the child is stopped.
Result<std::unique_ptr<Child>> spawn_confined(const Instance& instance, sandbox::Apart program,
                                              Streams streams,
                                              std::function<bool(const std::string& host)> may_reach,
                                              std::function<void(std::string_view)> on_refusal);

}  // namespace tenon::mcp
