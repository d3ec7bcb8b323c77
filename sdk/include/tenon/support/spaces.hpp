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

/// The inputs of staff verbs over a space's keys.
struct KeyInSpace : InSpace {
  std::string key;
  static constexpr auto fields =
      std::tuple_cat(tenon::fields(field("key", &KeyInSpace::key).positional()), InSpace::fields);
};

struct PageInSpace : InSpace {
  std::string prefix;
  std::string after;
  std::uint32_t limit = 100;
  static constexpr auto fields = std::tuple_cat(
      tenon::fields(field("prefix", &PageInSpace::prefix).positional().defaulted(),
                    field("after", &PageInSpace::after, "The last key of the page before").defaulted(),
                    field("limit", &PageInSpace::limit).range(1, 1000).defaulted()),
      InSpace::fields);
};

}  // namespace tenon
