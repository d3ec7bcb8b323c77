// The module's tables, and what all who write them share.
//
//   delayed -> waiting -> running -> done, dead or cancelled
//      ^----------^----------'
//
// Those with a time to wait for are `delayed`, so that a claim never steps over them. Outside, they count as
// waiting. All times are the database's.
#pragma once

#include "common/changes.hpp"
#include "tenon/contracts/db.hpp"
#include "tenon/contracts/jobs.hpp"

namespace tenon::jobs {

inline constexpr std::string_view notice_channel = "jobs";

/// There may be a job to claim.
inline db::Notice work_notice() {
  return {std::string(notice_channel), "work"};
}

/// A job that runs has been cancelled.
inline db::Notice cancel_notice() {
  return {std::string(notice_channel), "cancel"};
}

/// For whoever shows the queue.
inline db::Notice change_notice() {
  return changes::notice(changes::Topic::jobs);
}

/// A job's row as it begins.
struct NewJob {
  std::string id;
  std::string name;
  std::string payload;
  /// A Narrowing, as JSON.
  std::string caller;
  std::uint32_t max_attempts = 1;
  std::int32_t priority = 0;
  std::int64_t delay_ms = 0;
  std::optional<std::string> singleton;
  std::optional<std::string> serial;
};

/// Ids sort by the time of their making.
std::string new_job_id();

/// It changes nothing if its singleton is there. With a serial key, its batch needs serial_lock().
db::Statement insert_job(NewJob job);

/// Setting the same times again leaves it due when it was. The key of a Policy's schedule is empty.
db::Statement upsert_schedule(const Schedule& wanted, std::int64_t due, std::string caller,
                              std::string payload);

/// Held while a job takes its turn, so that turns are in the order of their commits.
std::string serial_lock(std::string_view serial);
/// The turn after all jobs whose serial key is that parameter.
std::string next_turn(std::string_view parameter);

/// The rights of the present caller, for a job that runs later.
std::string caller_to_keep(const Call& call);
Result<std::string> payload_to_keep(const Json& payload);

void add_tables(Module& module);

}  // namespace tenon::jobs
