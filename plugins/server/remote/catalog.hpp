#pragma once

#include "peer.hpp"
#include "tenon/instance.hpp"

namespace tenon::remote {

/// From the cache, once the server has confirmed its ETag or cannot be reached. Otherwise fresh.
Result<api::Catalog> catalog_of(const Peer& peer, const Instance& instance);

}  // namespace tenon::remote
