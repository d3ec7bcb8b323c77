// For a service that keeps each calling module's data apart.
#pragma once

#include "tenon/call.hpp"

namespace tenon {

/// The space that a call names, or else the calling module's own. A confined module reaches no other.
inline Result<std::string> space_of(const std::optional<std::string>& named, const Call& call) {
  const CallInfo info = call.info();
  std::string space = named.value_or(info.from.value_or(""));
  if (contains(space, {"\0", 1}) || space.size() > 128)
    return fail(Code::validation, "a space has up to 128 bytes, and no NUL", "Name a module.");
  if (!info.from_confined || space == info.from) return space;
  return fail(Code::forbidden, concat("module '", info.from.value_or(""), "' is confined to its own space"),
              "Leave `space` out.");
}

/// The flag of a staff verb. The staff's own space has the empty name.
struct InSpace {
  std::string space;
  static constexpr auto fields = tenon::fields(
      field("space", &InSpace::space, "A module's name, for its data instead of the staff's").defaulted());
};

}  // namespace tenon
