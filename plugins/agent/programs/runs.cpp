#include "runs.hpp"

#include <condition_variable>
#include <thread>

#include "catalog.hpp"
#include "tenon/contracts/jobs.hpp"
#include "tenon/contracts/offer.hpp"

namespace tenon::programs {
namespace {

constexpr std::chrono::seconds lease_time{30};

struct Work {
  const db::Lease& lease;
  const std::string& id;
  const Setup& setup;
  Consent consent;
};

struct WorkName {
  Handle handle = 0;
  static constexpr auto fields = tenon::fields(field("handle", &WorkName::handle));
};

/// The steps are a call of their own, which has the run's rights and can be cancelled.
constexpr Service<WorkName, Json> steps_service{"programs.steps", "For the module itself"};
constexpr jobs::Job<Start> program_job{"programs.run", "Runs a program"};

Result<Json> work_on(const WorkName& name, Call& call) {
  if (call.info().from != call.instance().name())
    return fail(Code::forbidden, "programs.steps is the module's own", "Use programs.run.");
  TENON_TRY(work, call.held<Work>(name.handle));
  return run_steps(call, work->lease, work->id, work->setup, work->consent);
}

Result<db::Lease> take_lease(const Call& call, const std::string& id) {
  TENON_TRY(lease, owners.take(call.instance(), id, id, lease_time));
  if (lease) return std::move(*lease);
  return fail(Code::conflict, concat("run ", id, " is going on"), "Wait for it.");
}

Outcome outcome_of(const Work& work, const Result<Reply>& ended, bool cancelled) {
  Outcome outcome{work.id, work.setup.program.name, Status::completed};
  if (ended) {
    outcome.output = ended->json;
    return outcome;
  }
  const Error& error = ended.error();
  outcome.status = error.code == Code::approval_required ? Status::parked
                   : cancelled                           ? Status::interrupted
                                                         : Status::failed;
  outcome.reason = error.message;
  outcome.hint = outcome.status == Status::parked
                     ? error.hint
                     : concat(error.hint, error.hint.empty() ? "" : " ", "`tenon program resume ", work.id,
                              "` goes on from there, as the program was then.");
  return outcome;
}

Result<Outcome> carry_out(db::Lease& lease, const Work& work, CallOptions options, Call& call) {
  TENON_TRY(handle, call.hold(std::make_shared<Work>(work)));
  std::atomic<tenon_call> steps = 0;
  Request request{.kind = "service",
                  .name = std::string(steps_service.name),
                  .input = encode(WorkName{handle}),
                  .options = std::move(options)};
  request.on_start = [&](tenon_call started) { steps = started; };
  request.on_event = [&](const Json& event, std::string_view /*bytes*/) { call.emit(event); };
  std::jthread heart([&](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any never;
    for (std::unique_lock lock(mutex);
         !never.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); });) {
      if (!lease.keep_alive()) call.cancel(steps);
    }
  });
  const auto ended = call.call(std::move(request));
  heart = {};
  Outcome outcome = outcome_of(work, ended, call.cancelled());
  TENON_CHECK(store_end(lease, outcome));
  return outcome;
}

/// No more than the run began with. A typed start approved its calls, and a typed resume does so again.
CallOptions rights_of(const Setup& setup) {
  const Caller& first = setup.caller;
  CallOptions options;
  if (setup.offer) options.context = Json{{host::offer_key, *setup.offer}};
  if (first.transport == "terminal" && first.audience == Audience::staff) return options;
  options.caller = Narrowing{.audience = first.audience, .transport = "program"};
  if (first.lane != Lane::both) options.caller->lane = first.lane;
  if (!first.customer_facing) options.caller->customer_facing = false;
  return options;
}

/// Stores the answer before the run goes on, so that a kill does not lose it. An approval is no answer.
Result<> take_consent(const db::Lease& lease, const std::string& id, const Consent& consent,
                      const Call& call) {
  if (!consent.approves && !consent.answer) return {};
  TENON_TRY(checkpoints, read_checkpoints(call, id));
  std::vector<std::string> asking;
  bool wants_approval = false;
  for (const auto& [key, it] : checkpoints) {
    if (it.wants_an_answer() && consent.action.value_or(key) == key) asking.push_back(key);
    wants_approval |= it.question && !it.wants_an_answer();
  }
  if (!consent.answer) {
    if (wants_approval || asking.empty()) return {};
    return fail(Code::validation, concat("run ", id, " has a question, which needs an answer"),
                concat("Run `tenon program answer ", id, " TEXT`."));
  }
  if (asking.size() != 1) {
    return fail(Code::validation,
                asking.empty() ? concat(consent.action ? concat("action ", *consent.action, " of ") : "",
                                        "run ", id, " has no question")
                               : concat("the actions ", join(asking, ", "), " each have a question"),
                concat("`tenon program show ", id, "` shows what waits.",
                       asking.empty() ? "" : " Name one with --action."));
  }
  Checkpoint& checkpoint = checkpoints.at(asking.front());
  checkpoint.answers[std::string(text_of(*checkpoint.question, "reason"))] = *consent.answer;
  return store_checkpoint(lease, id, asking.front(), checkpoint);
}

/// The job's id is the run's, so a later attempt goes on with it.
Result<Outcome> run_as_job(const jobs::Attempt<Start>& job, Call& call) {
  const auto earlier = find_run(call, job.id);
  if (!earlier && earlier.error().code != Code::not_found) return fail(earlier.error());
  if (earlier && earlier->outcome.status == Status::completed) return earlier->outcome;
  TENON_TRY(outcome, earlier ? resume_program(job.id, {}, call) : start_program(job.payload, job.id, call));
  if (outcome.status == Status::completed || outcome.status == Status::parked) return std::move(outcome);
  TENON_CHECK(call.proceed());
  return fail(Code::unavailable, outcome.reason.value_or(""), outcome.hint.value_or(""));
}

}  // namespace

Result<Outcome> start_program(const Start& wanted, const std::string& id, Call& call) {
  TENON_TRY(program, find_program(wanted.name, call));
  if (program.input_schema) TENON_CHECK(call.use(host::validate, {*program.input_schema, wanted.value}));
  const CallInfo info = call.info();
  Setup setup{std::move(program), wanted.value, info.caller, call.instance().root()};
  if (const Json& offer = member(info.context, host::offer_key); !offer.is_null()) setup.offer = offer;
  TENON_TRY(lease, take_lease(call, id));
  TENON_CHECK(store_start(lease, id, setup));
  call.emit({{"type", "programStarted"}, {"id", id}, {"message", concat("Run ", id, " of ", wanted.name)}});
  return carry_out(lease, {lease, id, setup}, {}, call);
}

Result<Outcome> resume_program(const std::string& id, const Consent& consent, Call& call) {
  TENON_TRY(lease, take_lease(call, id));
  TENON_TRY(stored, find_run(call, id));
  if (stored.outcome.status == Status::completed ||
      (consent.approves && stored.outcome.status != Status::parked))
    return fail(Code::conflict,
                concat("run ", id, consent.approves ? " waits for no approval" : " is completed"),
                "`tenon program runs` shows where each stands.");
  if (stored.setup.root != call.instance().root())
    return fail(Code::conflict, concat("run ", id, " belongs to the project ", stored.setup.root),
                "Name that folder with -C.");
  TENON_CHECK(take_consent(lease, id, consent, call));
  TENON_CHECK(store_outcome(lease, {id, stored.setup.program.name}));
  return carry_out(lease, {lease, id, stored.setup, consent}, rights_of(stored.setup), call);
}

void add_services(Module& module) {
  module.service(steps_service, work_on);
  module.service(run,
                 [](const Start& wanted, Call& call) { return start_program(wanted, db::nanoid(12), call); });
  jobs::handle(module, program_job, run_as_job, {.max_attempts = 3, .transactional = false});
}

}  // namespace tenon::programs
