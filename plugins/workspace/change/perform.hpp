// Carries out the operations that passed their rehearsal, on the disk or in a draft.
#pragma once

#include "change/rehearsal.hpp"
#include "change/transaction.hpp"

namespace tenon::workspace {

Result<> perform(const std::vector<Checked>& operations, const ProjectLock& held);
/// In memory. After an error, `files` holds a part of them.
Result<> perform(const std::vector<Checked>& operations, Overlay& files);

}  // namespace tenon::workspace
