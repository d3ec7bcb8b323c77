// What an approval means for an MCP client: whether its own prompt has settled it, and what else would.
#pragma once

#include "protocol/rights.hpp"

namespace tenon::mcp {

/// A client's prompt shows one tool and its input, and clients show none for a tool that is read-only. So it
/// covers what that call asks, unless a rule of the user's asks or the user could not have seen it.
/// `prompted` is the call that the client made, or 0 if it is not one that a client asks about.
bool is_covered_by_client(const Json& question, tenon_call prompted);

/// The hint of a call that was not approved.
std::string how_to_allow(const Json& question, tenon_call prompted, const Rights& rights);

}  // namespace tenon::mcp
