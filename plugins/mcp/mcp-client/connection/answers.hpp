// What Tenon does for a server that asks: a form for the person, or a sample of the model.
#pragma once

#include "common/json_rpc.hpp"
#include "tenon/call.hpp"

namespace tenon::mcp {

Json offered_capabilities(const Instance& instance);

/// `call` is the one that made the server ask.
rpc::Outcome answer_server(const Call& call, const std::string& server, std::string_view method,
                           const Json& params);

}  // namespace tenon::mcp
