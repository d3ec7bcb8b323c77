// As whom a client's requests run.
#pragma once

#include "tenon/call.hpp"
#include "tenon/contracts/offer.hpp"

namespace tenon::mcp {

/// Who decides whether a tool may make changes: Tenon by a question, or the client before it calls.
enum class Approvals : std::uint8_t { ask, client };
constexpr auto names_of(Approvals /*any*/) {
  return std::array{"ask", "client"};
}

inline constexpr std::size_t usual_most_tools = 100;

/// How to make a call in a client's workspace session.
struct Scope {
  Link link;
  CallOptions options;
  /// Keeps the session open.
  std::shared_ptr<void> session;
};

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

  /// `shared` is the link for a client that has no session of its own.
  Result<Scope> scope(const Link& shared) const {
    return own_scope ? own_scope(options) : Scope{shared, options};
  }

  CallOptions options;
  bool assume_yes;
  std::size_t most_tools = usual_most_tools;
  /// Only stdio has this choice.
  std::optional<Approvals> approvals;
  /// Set where the process serves several clients.
  std::function<Result<Scope>(const CallOptions&)> own_scope;
  /// Whose sessions and paused calls it may go on with.
  std::string principal;
  /// The same for all who are served the same catalog.
  std::string view;
};

}  // namespace tenon::mcp
