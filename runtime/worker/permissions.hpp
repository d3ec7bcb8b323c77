// What a manifest's permissions come to on this machine, and how two sets compare.
#pragma once

#include "settings/places.hpp"
#include "tenon/caller.hpp"

namespace tenon::runtime {

/// What git and Tenon obey in a project, and so no worker writes.
inline constexpr std::array guarded_names{".git", ".tenon", "tenon.json", ".brass-agent.json"};

/// Absolute and normal, with the links in its existing part followed.
std::string without_links(const std::filesystem::path& path);

/// `declared` is the manifest's "permissions".
Result<Permissions> resolve_permissions(const Json& declared, const Places& places);

/// What both allow.
Permissions intersect(const Permissions& one, const Permissions& other);

/// Something that `wanted` allows and `held` does not, such as "use the network". Empty if there is nothing.
std::string excess(const Permissions& wanted, const Permissions& held);

}  // namespace tenon::runtime
