#include "tenon/contracts/agent.hpp"
#include "tenon/support/encoding.hpp"
#include "verbs.hpp"

namespace tenon::runs {
namespace {

struct ListedAgent : agent::Profile {
  std::vector<std::string> problems;
  static constexpr auto fields =
      std::tuple_cat(agent::Profile::fields, tenon::fields(field("problems", &ListedAgent::problems)));
};

Result<std::vector<ListedAgent>> list_agents(const Nothing& /*input*/, Call& call) {
  TENON_TRY(profiles, call.use(agent::roster));
  TENON_TRY(problems, call.use(agent::problems));
  std::vector<ListedAgent> agents;
  for (auto& profile : profiles) {
    ListedAgent& it = agents.emplace_back(ListedAgent{std::move(profile)});
    for (const auto& [name, message, hint] : problems) {
      if (name == it.name) it.problems.push_back(concat(message, ". ", hint));
    }
  }
  return agents;
}

std::string agents_text(const std::vector<ListedAgent>& agents) {
  std::string text = agents.empty() ? "There are none. The setting `agents` declares them.\n" : "";
  for (const auto& it : agents) {
    text += concat(it.name, "  ", it.description, '\n');
    for (const auto& problem : it.problems) text += concat("  problem: ", problem, '\n');
  }
  return printable(text);
}

}  // namespace

void add_agent_verbs(Module& module) {
  module.verb("agent list", "List the named agents, and what is wrong with any", list_agents)
      .read_only()
      .render(agents_text);
}

}  // namespace tenon::runs
