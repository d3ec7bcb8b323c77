// A file of tasks: a JSON array, a JSON value a line, or a task a line. This does no I/O.
#pragma once

#include "flags.hpp"

namespace tenon::runs {

/// An item is a task's text, or an object with "task" and any flags of `run`, which replace those in
/// `shared`. One fault refuses the whole file, so that no part of it has run by then.
Result<std::vector<agent::Task>> read_batch(std::string_view text, std::string_view origin,
                                            const RunFlags& shared);

}  // namespace tenon::runs
