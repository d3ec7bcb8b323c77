// The `agent-jobs` module: agent runs as jobs. To enqueue one, a module requires `jobs`.
#pragma once

#include "tenon/contracts/agent.hpp"
#include "tenon/contracts/jobs.hpp"

namespace tenon::agent {

/// If its worker dies, or the run fails, the next attempt resumes the same run. Every other end completes the
/// job, also a parked one, and the job's result is {"runId", "threadId", "status", "text"}.
inline constexpr jobs::Job<Task> run_job{"agent-jobs.run", "Runs an agent on a task"};

/// The runs of one thread take turns, in the order in which they were enqueued. For an inbound message:
///   enqueue_run(call, {.text = text, .thread = thread, .lane = Lane::conversation}, {.transaction = handle})
inline Result<jobs::Enqueued> enqueue_run(const Link& link, const Task& task, jobs::Options options = {}) {
  if (!options.serial) options.serial = task.thread;
  return jobs::enqueue(link, run_job, task, std::move(options));
}

struct Watched {
  std::string run;
  static constexpr auto fields = tenon::fields(field("runId", &Watched::run));
};

/// For a run that another process works on. It looks again as long as that goes on, and resumes the run if it
/// is interrupted.
inline constexpr jobs::Job<Watched> watch_job{"agent-jobs.watch", "Takes over a run if its owner dies"};

}  // namespace tenon::agent
