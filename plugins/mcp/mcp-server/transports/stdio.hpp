// MCP on a verb's input and output, one message a line.
#pragma once

#include "protocol/rights.hpp"

namespace tenon::mcp {

/// Returns once the input has ended, or the call is cancelled.
Result<> serve_stdio(Call& call, std::shared_ptr<const Rights> rights);

}  // namespace tenon::mcp
