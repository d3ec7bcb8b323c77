// A server's tools are in no manifest, so an upgrade has to ask for them.
#pragma once

#include "change/change.hpp"

namespace tenon::bundle {

/// Adds to each module's report how its servers' tools differ from those that they listed last.
void add_server_changes(Change& change, const Call& call, const Store& store, const Bundles& after);

}  // namespace tenon::bundle
