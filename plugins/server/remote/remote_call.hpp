#pragma once

#include "peer.hpp"
#include "tenon/call.hpp"

namespace tenon::remote {

/// Makes the call on the server as if it ran here: events, stdin, questions and cancellation all pass.
Result<Reply> call_remotely(const Peer& peer, api::Dispatch wanted, Call& call);

}  // namespace tenon::remote
