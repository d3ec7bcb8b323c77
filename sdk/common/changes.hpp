// How the shipped modules tell a list in any process that it is worth reading again.
#pragma once

#include "tenon/contracts/db.hpp"

namespace tenon::changes {

inline constexpr std::string_view channel = "changes";

/// `runs` covers their states and their approvals.
enum class Topic : std::uint8_t { runs, jobs, connections, sessions, modules, settings };
constexpr auto names_of(Topic /*any*/) {
  return std::array{"runs", "jobs", "connections", "sessions", "modules", "settings"};
}

/// For the batch that makes the change.
inline db::Notice notice(Topic topic) {
  return {std::string(channel), std::string(name_of(topic))};
}

}  // namespace tenon::changes
