// The tools `delegate` and `handoff`. They are the loop's own, since they spend its budget and change its
// state.
#pragma once

#include "loop/run.hpp"

namespace tenon::agent {

/// Gives the run the model and the tools of its present role.
Result<> equip(Run& run);

/// What such a tool gave. `event` has more members for the journal's callFinished.
struct TeamResult {
  Result<Reply> outcome;
  bool untrusted = false;
  Json event = Json::object();
  /// The run ends instead, and the call stays open.
  std::optional<Ending> ending;
};

Result<TeamResult> delegate(Run& run, const std::string& call_key, const Json& input);
Result<TeamResult> hand_off(Run& run, const Json& input);

KnownTool delegate_tool(const std::vector<Profile>& delegates);
KnownTool handoff_tool(const std::vector<Profile>& successors);
/// Such as "- NAME: DESCRIPTION", a line each. It also makes them the choices of `schema`.
std::string offer_as_choices(const std::vector<Profile>& profiles, Json& schema);

}  // namespace tenon::agent
