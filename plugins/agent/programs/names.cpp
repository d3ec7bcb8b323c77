#include "names.hpp"

#include "tenon/contracts/agent.hpp"
#include "tenon/contracts/host.hpp"

namespace tenon::programs {
namespace {

Result<std::vector<std::string>> names_of_kind(const std::string& kind, const std::string& wanted,
                                               const Link& link) {
  std::vector<std::string> names;
  if (kind == agent::profile_kind) {
    TENON_TRY(profiles, link.use(agent::roster));
    for (auto& profile : profiles) names.push_back(std::move(profile.name));
  } else {
    TENON_TRY(offered, link.use(host::contributions, {kind, false, wanted}));
    for (const Json& it : offered) names.emplace_back(text_of(it, "name"));
  }
  return names;
}

}  // namespace

Result<> Names::find(const std::string& kind, const std::string& name, std::string_view hint) {
  if (!has(known_[kind], name)) {
    TENON_TRY(names, names_of_kind(kind, name, link_));
    known_[kind] = std::move(names);
  }
  if (has(known_.at(kind), name)) return {};
  return fail(Code::not_found, concat("there is no ", kind, " '", name, "' that this caller may use"),
              did_you_mean(name, known_.at(kind), hint));
}

Result<> Names::check(const Action& action) {
  if (action.tool) return find("tool", *action.tool, "`tenon tool list` shows them.");
  if (action.verb) return find("verb", *action.verb, "`tenon --help` shows them.");
  if (action.agent) TENON_CHECK(find("agent", *action.agent, "`tenon agent list` shows them."));
  if (action.model) TENON_CHECK(link_.use(model::resolve, {action.model}));
  return {};
}

Result<> Names::check(const Program& program) {
  std::vector<std::string> faults;
  for (const Step& step : program.steps) {
    for (std::size_t i = 0; i < step.actions.size(); ++i) {
      if (const auto found = check(step.actions[i]); !found)
        faults.push_back(
            concat("action ", step.name, '.', i + 1, ": ", found.error().message, ". ", found.error().hint));
    }
  }
  if (faults.empty()) return {};
  return fail(Code::validation, join(faults, " "));
}

}  // namespace tenon::programs
