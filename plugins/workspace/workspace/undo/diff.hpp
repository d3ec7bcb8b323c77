// What a session changed, as a list and as a diff. The diff is stored beside the history, since the files go
// on changing.
#pragma once

#include "undo/history.hpp"

namespace tenon::workspace {

/// As workspace.changes gives them.
std::vector<Changed> changes_in(const Layout& layout, const Edits& edits);

/// Makes it from the files as they are now, and stores it.
std::string store_diff(const Layout& layout, const History& history, const Edits& edits);
std::optional<std::string> stored_diff(const std::string& folder);
/// Before the session goes on.
void forget_diff(const History& history);

}  // namespace tenon::workspace
