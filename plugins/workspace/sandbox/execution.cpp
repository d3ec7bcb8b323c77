#include "execution.hpp"

namespace tenon::sandbox {
namespace {

constexpr int timed_out_status = 124;

Result<> settle_with(const Call& call, const workspace::Settling& settling, Notes& notes) {
  auto refusals = call.use(workspace::settle, settling, as_agent());
  // Nothing runs beneath a cancelled call, and the workspace must still learn that the command is over.
  if (!refusals && call.cancelled()) refusals = call.instance().use(workspace::settle, settling);
  if (!refusals) return fail(refusals.error());
  for (const auto& refusal : *refusals) notes.add_refusal(refusal.message, refusal.hint);
  return {};
}

}  // namespace

CallOptions as_agent() {
  return {.caller = Narrowing{.audience = Audience::agent, .transport = "sandbox"}};
}

workspace::MountQuery query_for(const Call& call, std::string name, const Job& job) {
  return {.sandbox = std::move(name),
          .gate = true,
          .unconfined = call.state<Settings>().run_unconfined,
          .asks = job.asks};
}

Result<> check_text(std::string_view text, std::string_view what) {
  if (text.find('\0') == std::string_view::npos) return {};
  return fail(Code::validation, concat(what, " holds a NUL byte"), "Send such data on stdin, or in a file.");
}

Result<> settle_gone(const Call& call, const Registration& known, Notes& notes) {
  return settle_with(call, {.sandbox = known.name, .gone = true, .session = known.session}, notes);
}

Result<Exit> run_and_settle(Call& call, const Registration& known, Sandbox& sandbox, const Job& job,
                            Notes& notes) {
  auto ending = sandbox.execute(call, job);
  if (ending) {
    // Without a sandbox, the supervisor still has its folder to remove, through the gate.
    if (!sandbox.is_lasting() && call.state<Settings>().run_unconfined) sandbox.stop();
    const auto settled =
        settle_with(call, {known.name, ending->idle, !sandbox.is_lasting(), known.session}, notes);
    notes.add_ending(*ending);
    if (!settled) ending = fail(settled.error());
  }
  if (!ending) {
    sandbox.stop();
    if (const auto settled = settle_gone(call, known, notes); !settled)
      call.log_error(settled.error().message);
    return fail(ending.error());
  }
  TENON_CHECK(call.proceed());
  if (auto denial = sandbox.take_denial()) return fail(std::move(*denial));
  return Exit{ending->timed_out ? timed_out_status : ending->status, ending->timed_out, !ending->idle,
              ending->folder.data()};
}

Result<Exit> run_once(Call& call, Blueprint blueprint, const Job& job, Notes& notes) {
  workspace::MountQuery query = query_for(call, random_token(), job);
  query.sees_secrets = blueprint.sees_secrets;
  if (blueprint.verb_writes) query.unlock.emplace_back(workspace::git_owner);
  std::optional<Registration> known;
  blueprint.name = query.sandbox;
  blueprint.plan = [&] {
    auto plan = call.use(workspace::mounts, query, job.options);
    if (plan) known = {plan->session, query.sandbox};
    return plan;
  };
  const auto sandbox = Sandbox::start(call.instance(), blueprint);
  if (!sandbox && known) TENON_CHECK(settle_gone(call, *known, notes));
  TENON_CHECK(sandbox);
  return run_and_settle(call, *known, **sandbox, job, notes);
}

}  // namespace tenon::sandbox
