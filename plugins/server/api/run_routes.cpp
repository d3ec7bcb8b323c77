// Runs and their approvals.

#include "feeds.hpp"
#include "routes.hpp"
#include "tenon/contracts/agent_jobs.hpp"

namespace tenon::api {
namespace {

struct Accepted {
  std::string run;
  std::string thread;
  std::string events;
  static constexpr auto fields =
      tenon::fields(field("runId", &Accepted::run), field("threadId", &Accepted::thread),
                    field("events", &Accepted::events, "The path of its events"));
};

struct Resumption {
  std::optional<std::string> model;
  agent::Limits limits;
  static constexpr auto fields =
      tenon::fields(field("model", &Resumption::model), field("limits", &Resumption::limits).defaulted());
};

struct Message {
  std::string text;
  static constexpr auto fields =
      tenon::fields(field("text", &Message::text, "For the next step").not_empty());
};

struct Ruling {
  bool always = false;
  std::string reason;
  bool resume = true;
  bool turns_auto = false;
  bool for_project = false;
  static constexpr auto fields = tenon::fields(
      field("auto", &Ruling::turns_auto,
            "With an approval: also all that an undo can take back, for the rest of the thread"),
      field("project", &Ruling::for_project, "With the approval of a host: from now on in this project"),
      field("always", &Ruling::always, "With an approval: also the like of it, for the rest of the thread"),
      field("reason", &Ruling::reason, "For the model").defaulted(),
      field("resume", &Ruling::resume, "Goes on with the run"));
};

struct Waiting : agent::Approval {
  std::string task;
  static constexpr auto fields = std::tuple_cat(
      agent::Approval::fields, tenon::fields(field("task", &Waiting::task, "The start of its run's")));
};

/// Answers once the run is in the journal, and then stays with it to its end. A job stands by in case this
/// process does not.
Result<Reply> launch(Call& call, std::string_view service, Json input) {
  Request request{.kind = "service", .name = std::string(service), .input = std::move(input)};
  request.options.context = Json{{agent::outlasts_caller_key, true}};
  std::string run;
  Result<jobs::Enqueued> watch = fail(Code::not_found, "no run began");
  request.on_event = [&](const Json& event, std::string_view /*bytes*/) {
    call.state<Feeds>().publish(event);
    if (!has(std::array{"runStarted", "runResumed"}, text_of(event, "type"))) return;
    run = text_of(event, "runId");
    watch = jobs::enqueue(call, agent::watch_job, {run}, {.delay_seconds = 1});
    if (!watch) call.log_debug("run ", run, " is not watched: ", watch.error().message);
    const Accepted accepted{run, std::string(text_of(event, "threadId")),
                            concat("/v1/runs/", run, "/events")};
    server::answer_early(call, server::json_reply(encode(accepted), 202, {{"location", "/v1/runs/" + run}}));
  };
  const auto outcome = call.call(std::move(request));
  if (!outcome && !run.empty()) call.log_warning("run ", run, ": ", outcome.error().message);
  TENON_CHECK(outcome);
  if (watch && !call.cancelled()) std::ignore = call.use(jobs::cancel, {watch->id});
  return server::json_reply(outcome->json);
}

Result<agent::Summary> summary_of(const Call& call, std::string_view run) {
  return call.use(agent::read_service, {std::string(run), std::numeric_limits<std::int64_t>::max()});
}

template <class Value>
Result<Reply> as_json(const Result<Value>& value) {
  TENON_CHECK(value);
  return server::json_reply(encode(*value));
}

Result<agent::Listing> listing_in(const server::Request& request) {
  TENON_TRY(limit, count_in(request.queried("limit"), "limit", agent::Listing().limit));
  return agent::Listing{.limit = limit};
}

Result<Reply> list_runs(const server::Request& request, Call& call) {
  TENON_TRY(listing, listing_in(request));
  TENON_TRY(found, call.use(agent::list, listing));
  return server::json_reply(encode(found.runs));
}

Result<Reply> start_run(const server::Request& /*request*/, Call& call) {
  TENON_TRY(task, json_body(call));
  return launch(call, agent::run_service.name, std::move(task));
}

Result<Reply> show_run(const server::Request& request, Call& call) {
  return as_json(summary_of(call, request.param("id")));
}

Result<Reply> resume_run(const server::Request& request, Call& call) {
  TENON_TRY(wanted, body_as<Resumption>(call));
  return launch(call, agent::resume.name,
                encode(agent::Resuming{std::string(request.param("id")), wanted.model, wanted.limits}));
}

Result<Reply> steer_run(const server::Request& request, Call& call) {
  TENON_TRY(message, body_as<Message>(call));
  TENON_CHECK(call.use(agent::steer, {std::string(request.param("id")), message.text}));
  return server::reply({204});
}

Result<Reply> abort_run(const server::Request& request, Call& call) {
  TENON_CHECK(call.use(agent::steer, {std::string(request.param("id"))}));
  return server::reply({204});
}

Result<Reply> list_approvals(const server::Request& request, Call& call) {
  TENON_TRY(listing, listing_in(request));
  TENON_TRY(found, call.use(agent::approvals, listing));
  std::vector<Waiting> waiting;
  for (agent::Approval& approval : found.approvals) {
    TENON_TRY(run, summary_of(call, approval.run));
    waiting.push_back({std::move(approval), std::move(run.task)});
  }
  return server::json_reply(encode(waiting));
}

template <bool approved>
Result<Reply> decide_approval(const server::Request& request, Call& call) {
  TENON_TRY(ruling, body_as<Ruling>(call));
  TENON_TRY(approval,
            call.use(agent::decide,
                     {std::string(request.param("id")), approved, approved && ruling.always, ruling.reason,
                      approved && ruling.turns_auto, approved && ruling.for_project}));
  TENON_TRY(run, summary_of(call, approval.run));
  // One that is running waits at a terminal, and sees the decision itself.
  if (!ruling.resume || run.status == agent::Status::running) return server::json_reply(encode(approval));
  auto resumed = launch(call, agent::resume.name, encode(agent::Resuming{approval.run}));
  if (!resumed)
    resumed.error().hint +=
        concat(" The decision is kept: go on with POST /v1/runs/", approval.run, "/resume.");
  return resumed;
}

}  // namespace

void add_run_routes(Module& module) {
  const auto add = [&](const char* name, const server::Route& rules, auto handler) {
    server::route(module, name, rules, handler).audience(Audience::staff);
  };
  const Json accepted = schema_of<Accepted>(Direction::output);
  add("GET /v1/runs",
      {.description = "The project's runs, newest first",
       .result_schema = schema_of<std::vector<agent::Summary>>(Direction::output)},
      list_runs);
  add("POST /v1/runs",
      {.description = "Starts a run", .body_schema = schema_of<agent::Task>(), .result_schema = accepted},
      start_run);
  add("GET /v1/runs/{id}",
      {.description = "One run", .result_schema = schema_of<agent::Summary>(Direction::output)}, show_run);
  add("POST /v1/runs/{id}/resume",
      {.description = "Goes on with a run that did not complete",
       .body_schema = schema_of<Resumption>(),
       .result_schema = accepted},
      resume_run);
  add("POST /v1/runs/{id}/steer",
      {.description = "Sends a run a message", .brief = true, .body_schema = schema_of<Message>()},
      steer_run);
  add("POST /v1/runs/{id}/abort", {.description = "Aborts a run", .brief = true}, abort_run);
  add("GET /v1/approvals",
      {.description = "The approvals that wait",
       .brief = true,
       .result_schema = schema_of<std::vector<Waiting>>(Direction::output)},
      list_approvals);
  add("POST /v1/approvals/{id}/approve",
      {.description = "Allows a call that waits, and goes on with its run",
       .body_schema = schema_of<Ruling>()},
      decide_approval<true>);
  add("POST /v1/approvals/{id}/reject",
      {.description = "Refuses a call that waits, and goes on with its run",
       .body_schema = schema_of<Ruling>()},
      decide_approval<false>);
}

}  // namespace tenon::api
