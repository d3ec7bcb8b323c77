// What a run is within a team. It is journaled, so a resume has no more rights than the start had.
#pragma once

#include "tenon/contracts/agent.hpp"

namespace tenon::agent {

struct Role {
  /// Empty for an agent without a name.
  std::string name;
  /// A host::Offer, where its modules are narrowed.
  std::optional<Json> offer;
  std::optional<std::string> parent;
  /// The thread of the run at the top of the tree.
  std::optional<std::string> top_thread;
  std::uint32_t depth = 0;
  /// Its task comes from a model that had read outside content.
  bool untrusted = false;

  static constexpr auto fields =
      tenon::fields(field("name", &Role::name).defaulted(), field("offer", &Role::offer),
                    field("parentId", &Role::parent), field("topThreadId", &Role::top_thread),
                    field("depth", &Role::depth).defaulted(), field("untrusted", &Role::untrusted));
};

/// A task, and who does it.
struct Assignment {
  Task task;
  Role role;
  static constexpr auto fields =
      tenon::fields(field("task", &Assignment::task), field("role", &Assignment::role).defaulted());
};

/// Starts a delegated run, or goes on with the one that its thread has.
inline constexpr Service<Assignment, Outcome> child_service{"agent.child", "For the module itself"};

}  // namespace tenon::agent
