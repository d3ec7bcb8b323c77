// Keeps a run's history within the model's context, by summarising its start.
#pragma once

#include "loop/run.hpp"

namespace tenon::agent {

/// `preamble_bytes` is the size of the system prompt and the tools.
bool near_context_limit(Run& run, std::size_t preamble_bytes);

/// Puts a prompt to the run's model, unseen by the user.
using Summarise = std::function<Result<model::Answer>(std::string_view prompt)>;

/// False where nothing is left to gain.
Result<bool> compact_history(Run& run, const Summarise& summarise);

}  // namespace tenon::agent
