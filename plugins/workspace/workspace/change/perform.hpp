// Carries out the operations that passed their rehearsal, on the disk or in a draft.
#pragma once

#include "change/rehearsal.hpp"
#include "change/transaction.hpp"
#include "undo/keeper.hpp"

namespace tenon::workspace {

/// For the keeper of the project at `root`: the paths there that the operations may change.
Steps steps_of(const std::vector<Checked>& operations, const std::string& root);

/// `keeper` may be null.
Result<> perform(const std::vector<Checked>& operations, const ProjectLock& held, const Keeper* keeper);
/// In memory. After an error, `files` holds a part of them.
Result<> perform(const std::vector<Checked>& operations, Overlay& files);

}  // namespace tenon::workspace
