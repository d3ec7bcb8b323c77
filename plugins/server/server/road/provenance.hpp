// Keeps out the pages of other sites, which a browser would let reach a server on its machine.
#pragma once

#include "settings.hpp"
#include "tenon/contracts/server.hpp"

namespace tenon::server {

/// Checks Host and Origin. `own_address` is the one that the connection came in on. The result has the
/// headers that let an allowed site read the response.
Result<Texts> check_provenance(const Request& request, std::string_view own_address,
                               const Settings& settings);

}  // namespace tenon::server
