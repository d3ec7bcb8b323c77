// The rows of approvals. Each is for one question of one call of one run.
#pragma once

#include "tenon/contracts/agent.hpp"
#include "tenon/contracts/db.hpp"

namespace tenon::agent {

struct StoredApproval {
  Approval approval;
  bool always = false;
  std::string reason;
  bool turns_auto = false;
  bool for_project = false;
};

/// The latest for that call and exactly that question, unless it has expired. A rejection never does, and
/// holds for any question.
Result<std::optional<StoredApproval>> find_approval(const Link& link, const std::string& run,
                                                    const std::string& call, const Json& question);

/// Whether that call last asked the same, and showed something else.
Result<bool> preview_has_changed(const Link& link, const std::string& run, const std::string& call,
                                 const Json& question);

/// A new one, and the statement that stores it.
std::pair<Approval, db::Statement> new_approval(const std::string& run, const std::string& call,
                                                const Json& question, double hours);

Result<std::vector<Approval>> waiting_approvals(const Call& call, const Listing& wanted);

/// Only the first decision counts. To approve a question takes its answer.
Result<Approval> decide_approval(const Link& link, const Decision& decision);

Result<bool> is_decided(const Link& link, const std::string& id);

/// For the run that waits at a terminal, and so knows that the call has not begun.
db::Statement overrule_approval(const Decision& refusal);

db::Statement withdraw_approvals_of_call(const std::string& run, const std::string& call);
/// For a thread that goes on without the calls that waited.
db::Statement withdraw_approvals(const std::string& thread);

}  // namespace tenon::agent
