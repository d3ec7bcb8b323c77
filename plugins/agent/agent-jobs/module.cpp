// An agent run as a job. The run's id is the job's checkpoint, so a later attempt resumes it.

#include "tenon/contracts/agent_jobs.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/tenon.hpp"

namespace tenon::agent {
namespace {

constexpr std::size_t most_kept_text_bytes = 8 << 10;

Result<Outcome> start_run(const jobs::Attempt<Task>& job, const Call& call) {
  Result<> saved;
  tenon_call running = 0;
  Task task = job.payload;
  // Whoever enqueued it could not know who would have the thread by now.
  task.follow_handoffs = task.follow_handoffs.value_or(true);
  Request request{.kind = "service", .name = std::string(run_service.name), .input = encode(task)};
  request.on_start = [&](tenon_call started) { running = started; };
  request.on_event = [&](const Json& event, std::string_view /*bytes*/) {
    if (text_of(event, "type") != "runStarted") return;
    saved = call.use(jobs::checkpoint, {job.id, job.lease, {{"runId", member(event, "runId")}}});
    // The next attempt would not know of this run, and would do its work again.
    if (!saved) call.cancel(running);
  };
  TENON_TRY(reply, call.call(std::move(request)));
  TENON_CHECK(saved);
  return decode<Outcome>(std::move(reply.json));
}

Result<Outcome> go_on(const std::string& run, const Call& call) {
  Json last_end;
  Request request{.kind = "service", .name = std::string(read_service.name), .input = encode(Reading{run})};
  request.on_event = [&](const Json& event, std::string_view /*bytes*/) {
    if (text_of(event, "type") == "runFinished") last_end = event;
  };
  TENON_TRY(reply, call.call(std::move(request)));
  TENON_TRY(summary, decode<Summary>(std::move(reply.json)));
  if (has(std::array{Status::running, Status::interrupted, Status::cancelled, Status::failed},
          summary.status))
    return call.use(resume, {run});
  // It ended, and its worker died before it could say so.
  return decode<Outcome>(std::move(last_end));
}

Result<Json> run_as_job(const jobs::Attempt<Task>& job, Call& call) {
  TENON_TRY(outcome,
            job.progress ? go_on(std::string(text_of(*job.progress, "runId")), call) : start_run(job, call));
  if (outcome.status == Status::cancelled) TENON_CHECK(call.proceed());
  if (outcome.status == Status::failed)
    return fail(Code::unavailable, concat("run ", outcome.run, " failed: ", outcome.reason.value_or("")),
                outcome.hint.value_or(""));
  return Json{{"runId", outcome.run},
              {"threadId", outcome.thread},
              {"status", name_of(outcome.status)},
              {"text", utf8_prefix(outcome.text, most_kept_text_bytes)}};
}

Result<> watch_run(const jobs::Attempt<Watched>& job, Call& call) {
  TENON_TRY(run, call.use(read_service, {job.payload.run, std::numeric_limits<std::int64_t>::max()}));
  if (run.status == Status::interrupted)
    TENON_CHECK(call.use(resume, {run.id}, {.context = Json{{outlasts_caller_key, true}}}));
  TENON_CHECK(call.proceed());
  if (run.status != Status::running) return {};
  const double lease = decode<double>(call.instance().setting("agent.leaseSeconds")).value_or(30);
  TENON_CHECK(jobs::enqueue(call, watch_job, job.payload, {.delay_seconds = lease / 2}));
  return {};
}

}  // namespace
}  // namespace tenon::agent

TENON_MODULE(module) {
  tenon::jobs::handle(module, tenon::agent::run_job, tenon::agent::run_as_job, {.transactional = false});
  tenon::jobs::handle(module, tenon::agent::watch_job, tenon::agent::watch_run, {.transactional = false})
      .set("internal", true);
}
