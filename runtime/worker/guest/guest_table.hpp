// The host's side of the C ABI, as a worker offers it.
#pragma once

#include "worker/peer.hpp"

namespace tenon::runtime {

/// Set its context to the Guest.
tenon_host guest_table();

/// Runs a callback that the module gave to that table. False for any other request.
bool serve_token(const Packet& request, Answer& answer);

}  // namespace tenon::runtime
