// One dispatched call, between its handler and the client.
#pragma once

#include "questions.hpp"
#include "routes.hpp"

namespace tenon::api {

/// Makes the call and finishes `route` with its outcome, whole or as server-sent events. A call that
/// finishes later holds no thread.
void relay_call(Dispatch wanted, bool streamed, const Pending& route);

}  // namespace tenon::api
