// What `--modules` leaves to be served.
#pragma once

#include "tenon/contracts/offer.hpp"

namespace tenon::mcp {

/// `lists` hold names between commas, and `installed` is the result of `module list`.
Result<host::Offer> offer_of(const std::vector<std::string>& lists, const Json& installed);

}  // namespace tenon::mcp
