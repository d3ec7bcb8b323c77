// A project's tenon.lock may list bundles with guards. Until those are installed, the host refuses an agent's
// calls to tools and verbs.
#pragma once

#include "tenon/link.hpp"

namespace tenon::host {

/// It is `unavailable` while a bundle is lacking. Use it to fail before a run or a server starts.
inline constexpr Service<Nothing, void> check_bundles{"host.checkBundles",
                                                      "Fails unless the bundles in tenon.lock are in use"};

}  // namespace tenon::host
