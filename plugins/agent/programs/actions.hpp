// One try of an action.
#pragma once

#include "records.hpp"

namespace tenon::programs {

inline constexpr std::size_t most_output_bytes = std::size_t{16} << 20;

struct Try {
  const Call& call;
  const Action& action;
  const Json& scope;
  Checkpoint& checkpoint;
  /// Stores the checkpoint as it is.
  std::function<Result<>()> save;
  /// Sees each call's questions first.
  std::function<std::optional<Result<Reply>>(const Json&)> on_question;
};

/// What waits for a person is `approval_required`.
Result<Reply> try_action(const Try& attempt);

}  // namespace tenon::programs
