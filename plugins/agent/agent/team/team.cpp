#include "team/team.hpp"

#include "team/roster.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::agent {

std::string offer_as_choices(const std::vector<Profile>& profiles, Json& schema) {
  // Plugins bring agents by the hundred, each with a page about itself.
  constexpr std::size_t budget = 2400;
  constexpr std::size_t shortest = 40;
  const std::size_t share = budget / profiles.size();
  std::string text;
  for (const Profile& profile : profiles) {
    schema["enum"].push_back(profile.name);
    if (share >= shortest)
      text += concat("\n- ", profile.name, profile.description.empty() ? "" : ": ",
                     utf8_prefix(profile.description, share));
  }
  return text;
}

Result<> equip(Run& run) {
  const Task& task = run.progress().task;
  const Role& role = run.progress().role;
  if (task.model != run.model.model) {
    TENON_TRY(facts, run.call.use(model::resolve, {task.model}));
    run.model = std::move(facts);
  }
  TENON_TRY(profiles, read_roster(run.call));
  // One that is no longer declared may pass nothing on.
  const Profile own =
      role.name.empty()
          ? Profile{}
          : find_profile(profiles, role.name).value_or(Profile{.delegates = std::vector<std::string>()});
  run.delegates.clear();
  run.successors.clear();
  for (const Profile& other : profiles) {
    if (role.depth < run.settings.max_depth &&
        (own.delegates ? has(*own.delegates, other.name) : other.name != role.name))
      run.delegates.push_back(other);
    if (role.name.empty() || has(own.handoffs, other.name)) run.successors.push_back(other);
  }
  std::vector<KnownTool> team_tools;
  if (!run.delegates.empty()) team_tools.push_back(delegate_tool(run.delegates));
  if (!run.successors.empty()) team_tools.push_back(handoff_tool(run.successors));
  TENON_TRY(known, run.tools(""));
  run.toolbox = Toolbox(std::move(known), team_tools, task.mode, run.settings);
  // Without a search, the model would never meet those that are declared on demand.
  TENON_TRY(pending, run.toolbox.searches()
                         ? std::vector<Json>()
                         : run.call.use(host::contributions, {std::string(host::demand_kind)}));
  if (!pending.empty()) {
    TENON_TRY(all, run.tools(std::nullopt));
    run.toolbox = Toolbox(std::move(all), std::move(team_tools), task.mode, run.settings);
  }
  run.equipped_after = run.progress().handoffs;
  return {};
}

}  // namespace tenon::agent
