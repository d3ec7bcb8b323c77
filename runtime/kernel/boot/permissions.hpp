// What a manifest's permissions come to on this machine, and how two sets compare.
#pragma once

#include "settings/places.hpp"
#include "tenon/caller.hpp"
#include "tenon/internal/worker_rules.hpp"

namespace tenon::runtime {

/// A manifest's path, made absolute.
std::filesystem::path place_of(const std::string& written, const Places& places);

/// Absolute and normal, with the links in its existing part followed.
std::string without_links(const std::filesystem::path& path);

/// `declared` is the manifest's "permissions".
Result<Permissions> resolve_permissions(const Json& declared, const Places& places);

/// What both allow.
Permissions intersect(const Permissions& one, const Permissions& other);

/// Something that `wanted` allows and `held` does not, such as "use the network". Empty if there is nothing.
std::string excess(const Permissions& wanted, const Permissions& held);

}  // namespace tenon::runtime
