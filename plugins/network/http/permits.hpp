// What the user's lists, and a confined caller's manifest, make of each hop of a request.
#pragma once

#include "common/stand_ins.hpp"
#include "exchange.hpp"

namespace tenon::http {

/// Refuses a denied host, and one that a confined caller may not reach. It keeps the latter to public
/// addresses.
Result<> permit_hop(Hop& hop, const Caller& caller, const Call& call);

/// Puts secrets into the hop's headers in place of their stand-ins, where its host may get them.
Result<secrets::Exchanger> reveal_secrets(Hop& hop, const Caller& caller, const Call& call);

}  // namespace tenon::http
