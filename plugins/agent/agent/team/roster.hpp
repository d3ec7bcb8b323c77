// The named agents, from modules and settings.
#pragma once

#include "team/role.hpp"

namespace tenon::agent {

Result<std::vector<Profile>> read_roster(const Call& call);
Result<Profile> find_profile(const std::vector<Profile>& profiles, const std::string& name);

/// Gives the assignment to `profile`. Its modules stay within those that `call` is offered, and its limits
/// and mode within the task's.
void cast(Assignment& assignment, const Profile& profile, const Call& call);

}  // namespace tenon::agent
