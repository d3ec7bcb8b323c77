// Takes a run from its checkpoints to its end.
#pragma once

#include "records.hpp"

namespace tenon::programs {

/// What a person has decided, for this one resume.
struct Consent {
  /// To the questions that the run was parked for.
  bool approves = false;
  /// To a second try of an action that is to run once.
  bool repeats = false;
  /// To a question of `action`, which may be left out where only one waits.
  std::optional<std::string> answer;
  std::optional<std::string> action;
};

/// Its caller holds the lease, and `call` has the run's rights. An error says which action stopped it.
Result<Json> run_steps(Call& call, const db::Lease& lease, const std::string& id, const Setup& setup,
                       const Consent& consent);

}  // namespace tenon::programs
