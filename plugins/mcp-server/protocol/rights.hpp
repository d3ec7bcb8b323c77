// As whom a client's requests run.
#pragma once

#include "tenon/call.hpp"
#include "tenon/contracts/offer.hpp"

namespace tenon::mcp {

/// Whoever signed in, an MCP client is an agent.
struct Rights {
  explicit Rights(const CallInfo& info)
      : assume_yes(info.caller.assume_yes),
        principal(dump(member(info.caller.identity.value_or(Json()), "id"))),
        view(dump({name_of(info.caller.lane), info.caller.customer_facing,
                   member(info.context, host::offer_key)})) {
    options.caller = {Audience::agent, info.caller.lane,    info.caller.customer_facing, {},
                      "mcp",           info.caller.identity};
    if (!info.context.empty()) options.context = info.context;
  }

  CallOptions options;
  bool assume_yes;
  /// Whose sessions and paused calls it may go on with.
  std::string principal;
  /// The same for all who are served the same catalog.
  std::string view;
};

}  // namespace tenon::mcp
