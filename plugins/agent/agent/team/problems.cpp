// What the named agents name in vain. A misspelt name would only leave them short of something, in silence.
#include "services.hpp"
#include "team/roster.hpp"
#include "tenon/contracts/doctor.hpp"
#include "tenon/contracts/host.hpp"

namespace tenon::agent {
namespace {

/// The settings have a schema of their own, but a module's declaration meets none.
Result<> check_members(const Call& call, std::vector<Problem>& found) {
  TENON_TRY(declared, call.use(host::contributions, {std::string(profile_kind)}));
  for (Json& descriptor : declared) {
    const auto hint = concat("Correct it in module '", text_of(descriptor, "module"), "'.");
    for (const char* hosts : {"kind", "module"}) descriptor.erase(hosts);
    if (const auto valid = call.use(host::validate, {schema_of<Profile>(), descriptor}); !valid)
      found.push_back({std::string(text_of(descriptor, "name")), valid.error().message, hint});
  }
  return {};
}

void check_modules(const Profile& profile, const std::vector<Json>& modules, std::vector<Problem>& found) {
  std::vector<std::string_view> names;
  names.reserve(modules.size());
  for (const Json& it : modules) names.push_back(text_of(it, "name"));
  for (const auto& name : profile.modules.value_or(std::vector<std::string>())) {
    const auto module = modules.begin() + (std::ranges::find(names, name) - names.begin());
    if (module == modules.end()) {
      found.push_back({profile.name, concat("modules: there is no module '", name, "'"),
                       did_you_mean(name, names, "`tenon module list` shows them.")});
    } else if (module->contains("reason")) {
      found.push_back(
          {profile.name,
           concat("modules: '", name, "' is ", text_of(*module, "state"), ": ", text_of(*module, "reason")),
           std::string(text_of(*module, "hint"))});
    }
  }
}

Result<std::vector<Problem>> find_problems(const Nothing& /*input*/, Call& call) {
  std::vector<Problem> found;
  TENON_TRY(profiles, read_roster(call));
  if (profiles.empty()) return found;
  TENON_CHECK(check_members(call, found));
  TENON_TRY(modules, call.call<std::vector<Json>>("verb", "module list", Nothing{}));
  for (const Profile& profile : profiles) {
    check_modules(profile, modules, found);
    const auto note = [&](std::string_view member, const auto& named) {
      if (!named)
        found.push_back({profile.name, concat(member, ": ", named.error().message), named.error().hint});
    };
    for (const auto& name : profile.handoffs) note("handoffs", find_profile(profiles, name));
    for (const auto& name : profile.delegates.value_or(std::vector<std::string>()))
      note("delegates", find_profile(profiles, name));
    if (profile.model) note("model", call.use(model::resolve, {profile.model}));
  }
  return found;
}

Result<std::vector<doctor::Finding>> examine_agents(const Nothing& input, Call& call) {
  TENON_TRY(found, find_problems(input, call));
  std::vector<doctor::Finding> findings;
  findings.reserve(found.size());
  for (const auto& [name, message, hint] : found)
    findings.push_back({doctor::Health::warning, concat("the agent '", name, "': ", message), hint});
  return findings;
}

}  // namespace

void add_roster_checks(Module& module) {
  module.service(problems, find_problems).read_only();
  module.contribute("doctorCheck", "agents", examine_agents);
}

}  // namespace tenon::agent
