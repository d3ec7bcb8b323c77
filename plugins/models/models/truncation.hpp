// Some servers drop the start of a prompt that does not fit, and answer as if it had.
#pragma once

#include "resolution.hpp"

namespace tenon::model {

/// An overflow, where the server has counted far fewer tokens than the call's prompt has, and says that its
/// context is too small for that prompt. Where it does not say, a warning is all.
Result<std::optional<Failure>> find_truncation(Call& call, const Resolved& model, const Usage& usage);

}  // namespace tenon::model
