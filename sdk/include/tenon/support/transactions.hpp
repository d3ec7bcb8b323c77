// For a service that takes its caller's transaction, and otherwise needs one of its own.
#pragma once

#include "tenon/contracts/db.hpp"

namespace tenon::db {

/// Runs `work(Handle)`, which gives a Result. A transaction of its own commits if that succeeds.
template <class Work>
std::invoke_result_t<Work, Handle> within_transaction(const Link& link, std::optional<Handle> given,
                                                      Work work) {
  if (given) return work(*given);
  TENON_TRY(own, link.use(begin));
  auto outcome = work(own.handle);
  if (outcome) TENON_CHECK(link.use(commit, own));
  if (!outcome) std::ignore = link.use(roll_back, own);
  return outcome;
}

}  // namespace tenon::db
