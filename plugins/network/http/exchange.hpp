// One request and its response, on the caller's thread. It follows no redirect.
#pragma once

#include <chrono>

#include "address.hpp"
#include "common/addresses.hpp"
#include "tenon/call.hpp"
#include "tenon/contracts/http.hpp"

namespace tenon::http {

using Clock = std::chrono::steady_clock;

struct Hop {
  Request request;  ///< Its URL is in `address`.
  Address address;
  std::string_view body;
  Clock::time_point deadline = Clock::time_point::max();
  /// It connects to no address that is not public.
  bool public_only = false;
  /// That address, where it is already checked.
  std::optional<Ip> pinned;
  /// The entries of permissions.network.deny, which bind the address too.
  std::vector<std::string> denied;
};

/// The receiver has both functions. It gets the head once, before any of the body.
Result<> exchange(const Hop& hop, const Receiver& receiver, Call& call);

}  // namespace tenon::http
