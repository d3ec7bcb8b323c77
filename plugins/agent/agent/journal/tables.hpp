// The journal's tables, and the rows of runs.
#pragma once

#include "tenon/contracts/agent.hpp"
#include "tenon/contracts/db.hpp"
#include "tenon/module.hpp"
#include "tenon/support/clock.hpp"

namespace tenon::agent {

void add_tables(Module& module);

/// The full id of the one row of `table` whose id starts with `start`. `what` and `hint` are for messages.
Result<std::string> complete_id(const Link& link, std::string_view table, const std::string& start,
                                std::string_view what, const char* hint);

/// A run that says it is running, but whose process is gone, is given as interrupted.
Result<Summary> find_run(const Call& call, const std::string& id);
Result<std::vector<Summary>> list_runs(const Call& call, const Listing& wanted);
/// Oldest first.
Result<std::vector<std::string>> runs_of_thread(const Link& link, const std::string& thread);

/// Gives `take` the recorded events after number `after`, in order.
Result<> read_events(const Link& link, const std::string& run, std::uint64_t after,
                     const std::function<void(const Json& event)>& take);

}  // namespace tenon::agent
