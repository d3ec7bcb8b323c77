// The event loop: it accepts connections, and drains them.
#pragma once

#include "road/site.hpp"
#include "tenon/support/url.hpp"

namespace tenon::server {

/// Runs on this thread until the site's call is cancelled and the drain is over.
Result<> run_listener(Site& site, const url::Authority& address);

}  // namespace tenon::server
