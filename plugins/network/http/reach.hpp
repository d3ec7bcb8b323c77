// Keeps a request to the public internet, and to the hosts that are listed.
#pragma once

#include "address.hpp"
#include "common/addresses.hpp"
#include "tenon/contracts/http.hpp"

namespace tenon::http {

/// What the URL alone tells.
Judgement judge(const Address& address, const Reach& reach);

Error out_of_reach(const Address& address, std::string_view what);

/// A proxy would look the name up itself, and could get another answer. So where the environment names one,
/// this gives the checked address that it must connect to.
Result<std::optional<Ip>> address_for_proxy(const Address& address);

}  // namespace tenon::http
