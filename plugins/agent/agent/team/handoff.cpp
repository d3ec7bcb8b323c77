// Passing the thread to another agent. It takes effect once the other calls of the same message have ended.
#include "loop/prompt.hpp"
#include "team/roster.hpp"
#include "team/team.hpp"

namespace tenon::agent {
namespace {

struct Handoff {
  std::string agent;
  static constexpr auto fields = tenon::fields(field("agent", &Handoff::agent));
};

Result<Json> plan_handoff(const Run& run, const Json& input) {
  TENON_TRY(wanted, decode<Handoff>(input));
  TENON_TRY(profile, find_profile(run.successors, wanted.agent));
  if (run.progress().handoff)
    return fail(Code::conflict, "this message has already passed the thread on",
                "Make one handoff at a time.");
  Assignment next{run.progress().task, run.progress().role};
  cast(next, profile, run.call);
  if (next.task.mode != run.progress().task.mode && run.progress().tried_a_change) {
    return fail(
        Code::conflict,
        concat("the agent '", profile.name, "' is read-only, so nobody would check this run's changes"),
        "Delegate to it instead.");
  }
  TENON_TRY(facts, run.call.use(model::resolve, {profile.model ? profile.model : next.task.model}));
  next.task.model = facts.model;
  TENON_TRY(system,
            system_prompt(run.call, next.task, profile.instructions,
                          agent_options(next, run.journal.run(), run.thread, run.conversation().untrusted)));
  Json event = encode(next);
  event["system"] = std::move(system);
  return event;
}

}  // namespace

KnownTool handoff_tool(const std::vector<Profile>& successors) {
  Json schema = schema_of<Handoff>();
  const std::string listed = offer_as_choices(successors, schema["properties"]["agent"]);
  return {
      .offered = {"handoff", "Pass this conversation to another agent, who goes on in your place:" + listed,
                  std::move(schema)},
      .idempotent = true,
      .own = OwnTool::handoff};
}

Result<TeamResult> hand_off(Run& run, const Json& input) {
  auto planned = plan_handoff(run, input);
  if (!planned) return TeamResult{fail(planned.error())};
  return TeamResult{
      .outcome = Reply{concat("You are now the agent '", text_of(input, "agent"), "'. Go on with the task.")},
      .event = {{"handoff", std::move(*planned)}}};
}

}  // namespace tenon::agent
