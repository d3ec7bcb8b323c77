#pragma once

#include "tenon/contracts/jobs.hpp"

namespace tenon::jobs {

Result<Enqueued> enqueue_job(const Order& order, Call& call);
Result<Status> job_status(const Named& named, Call& call);
Result<> cancel_job(const Named& named, Call& call);
Result<> set_schedule(const Schedule& wanted, Call& call);

/// For a verb's argument `payload`.
inline Result<Json> payload_in(std::string_view text) {
  auto payload = parse_json(text, "the payload");
  return payload ? payload : fail_at("/payload", payload.error().message, payload.error().hint);
}

void add_services(Module& module);
void add_worker(Module& module);
void add_unlocker(Module& module);
void add_queue_verbs(Module& module);
void add_schedule_verbs(Module& module);

}  // namespace tenon::jobs
