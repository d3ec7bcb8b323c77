#include "team/roster.hpp"

#include "common/prompt_texts.hpp"
#include "settings.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/contracts/offer.hpp"

namespace tenon::agent {
namespace {

Json offer_within(const Json& inherited, std::vector<std::string> modules) {
  host::Offer offer{std::move(modules), {"tool", "verb", "agentsMd", "materializer", "sideLoad"}};
  if (const auto above = decode<host::Offer>(inherited)) {
    std::erase_if(offer.modules, [&](const std::string& name) { return !has(above->modules, name); });
    for (const auto& kind : above->kinds) {
      if (!has(offer.kinds, kind)) offer.kinds.push_back(kind);
    }
  }
  return encode(offer);
}

}  // namespace

Result<std::vector<Profile>> read_roster(const Call& call) {
  TENON_TRY(declared, call.use(host::contributions, {std::string(profile_kind)}));
  Json all = Json::object();
  for (Json& descriptor : declared) {
    if (member(descriptor, "instructions").is_string())
      descriptor["instructions"] = mcp::in_its_place(text_of(descriptor, "instructions"), descriptor);
    std::string name(text_of(descriptor, "name"));
    // Many plugins have a code-reviewer.
    if (all.contains(name)) name = concat(text_of(descriptor, "module"), '-', name);
    all.emplace(name, std::move(descriptor));
  }
  if (const Json& set = call.instance().setting("agents"); set.is_object()) all.merge_patch(set);
  std::vector<Profile> profiles;
  for (const auto& [name, members] : all.items()) {
    members["name"] = name;
    auto profile = decode<Profile>(members);
    if (!profile) {
      return fail(
          Code::validation, concat("the agent '", name, "': ", profile.error().message),
          concat("Correct it in module '", text_of(members, "module"), "', or under the setting `agents`."));
    }
    profiles.push_back(std::move(*profile));
  }
  return profiles;
}

Result<Profile> find_profile(const std::vector<Profile>& profiles, const std::string& name) {
  std::vector<std::string_view> names;
  for (const Profile& profile : profiles) {
    if (names.emplace_back(profile.name) == name) return profile;
  }
  return fail(Code::not_found, concat("there is no agent '", name, "' to give this to"),
              did_you_mean(name, names,
                           names.empty() ? "Declare one under the setting `agents`."
                                         : concat("There are: ", join(names, ", "), '.')));
}

void cast(Assignment& assignment, const Profile& profile, const Call& call) {
  auto& [task, role] = assignment;
  task.agent = role.name = profile.name;
  task.limits = tighter(task.limits, profile.limits);
  if (profile.read_only) task.mode = Mode::read_only;
  role.offer.reset();
  if (profile.modules)
    role.offer = offer_within(member(call.info().context, host::offer_key), *profile.modules);
}

}  // namespace tenon::agent
