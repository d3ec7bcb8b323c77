// Puts back what a kept session changed.
#pragma once

#include "change/transaction.hpp"
#include "undo/history.hpp"

namespace tenon::workspace {

Result<Undone> restore(const View& view, const ProjectLock& held, const Undoing& input);

}  // namespace tenon::workspace
