// For contracts whose services answer with a stream of events.
#pragma once

#include <string_view>
#include <utility>

#include "tenon/link.hpp"

namespace tenon::detail {

/// `take` is `Result<>(const Json& event, std::string_view bytes)`. An error or an exception from it cancels
/// the call, and becomes its outcome.
template <class Take>
Result<Reply> call_into(const Link& link, Request request, const Take& take) {
  tenon_call nested = 0;
  Result<> taken;
  const auto also_on_start = std::move(request.on_start);
  request.on_start = [&](tenon_call call) {
    nested = call;
    if (also_on_start) also_on_start(call);
  };
  request.on_event = [&](const Json& event, std::string_view bytes) {
    if (!taken) return;
    try {
      taken = take(event, bytes);
    } catch (...) {
      taken = fail(current_error());
    }
    if (!taken) link.cancel(nested);
  };
  auto reply = link.call(std::move(request));
  TENON_CHECK(taken);
  return reply;
}

}  // namespace tenon::detail
