// `tenon worker`.

#include "worker/worker.hpp"
#include "worker/frozen.hpp"

#include "contributions.hpp"
#include "worker/attempt.hpp"
#include "worker/schedules.hpp"

namespace tenon::jobs {
namespace {

struct WorkerInput {
  std::vector<std::string> only;
  std::optional<std::size_t> concurrency;
  bool until_idle = false;
  static constexpr auto fields = tenon::fields(
      field("only", &WorkerInput::only, "The name of a job to run. By default it runs all").defaulted(),
      field("concurrency", &WorkerInput::concurrency,
            "How many jobs run at once; jobs.concurrency by default")
          .range(1, 1000),
      field("untilIdle", &WorkerInput::until_idle, "End as soon as no job is due"));
};

Result<Declarations> jobs_to_run(const WorkerInput& input, Call& call) {
  Declarations chosen;
  for (const auto& name : input.only) {
    TENON_TRY(job, call.state<Catalog>().admit(call, name, nullptr));
    chosen.emplace(name, std::move(job));
  }
  if (!chosen.empty()) return chosen;
  TENON_TRY(all, call.state<Catalog>().all(call));
  for (const auto& [name, job] : *all) {
    if (job) chosen.emplace(name, job);
    if (!job) call.log_warning(job.error().message, ". ", job.error().hint);
  }
  return chosen;
}

Result<> work(const WorkerInput& input, Call& call) {
  TENON_TRY(settings, call.instance().settings<Settings>("jobs"));
  settings.concurrency = input.concurrency.value_or(settings.concurrency);
  TENON_TRY(jobs, jobs_to_run(input, call));
  TENON_TRY(backend, call.use(db::backend));
  while (true) {
    const auto declared = declare_schedules(call, jobs);
    if (declared) break;
    if (declared.error().code != Code::db_busy || backend.dialect != db::Dialect::sqlite) return declared;
    TENON_CHECK(call.proceed());
    TENON_CHECK(end_frozen_workers(call));
  }
  TENON_TRY(subscription, call.use(db::listen, {std::string(notice_channel)}));
  const auto names = job_names(jobs);
  call.emit({{"type", "working"},
             {"jobs", names},
             {"message", concat("Running up to ", settings.concurrency, " jobs at once: ",
                                names.empty() ? "no module declares one" : join(names, ", "), '.')}});
  return Worker(call, Queue(call, backend.dialect, settings), settings, std::move(jobs), input.until_idle)
      .run(subscription.handle);
}

}  // namespace

void add_worker(Module& module) {
  add_attempt_service(module);
  // It drains: a signal does not cancel the jobs that run.
  module.verb("worker", "Run the jobs in the queue, until it is stopped", work)
      .output(Output::events)
      .set("drains", true);
}

}  // namespace tenon::jobs
