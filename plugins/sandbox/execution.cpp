#include "execution.hpp"

namespace tenon::sandbox {
namespace {

constexpr int timed_out_status = 124;

Result<> settle_with(const Call& call, const workspace::Settling& settling, Notes& notes) {
  auto reversals = call.use(workspace::settle, settling, as_agent());
  // Nothing runs beneath a cancelled call, and what the command did until then must still be undone.
  if (!reversals && call.cancelled()) reversals = call.instance().use(workspace::settle, settling);
  if (!reversals) return fail(reversals.error());
  for (const auto& reversal : *reversals) notes.add(reversal.message, reversal.hint);
  return {};
}

}  // namespace

CallOptions as_agent() {
  return {.caller = Narrowing{.audience = Audience::agent, .transport = "sandbox"}};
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
    notes.add_ending(*ending);
    const auto settled =
        settle_with(call, {.sandbox = known.name, .idle = ending->idle, .session = known.session}, notes);
    if (!settled) ending = fail(settled.error());
  }
  if (!ending) {
    sandbox.stop();
    if (const auto settled = settle_gone(call, known, notes); !settled)
      call.log_error(settled.error().message);
    return fail(ending.error());
  }
  TENON_CHECK(call.proceed());
  return Exit{ending->timed_out ? timed_out_status : ending->status, ending->timed_out, !ending->idle,
              ending->folder.data()};
}

bool needs_a_new_plan(const Result<Exit>& exit, const Sandbox& sandbox, int tries) {
  constexpr int most_tries = 5;
  return !exit && exit.error().code == Code::conflict && !sandbox.has_stood() && tries < most_tries;
}

Result<Exit> run_once(Call& call, Blueprint blueprint, const Job& job, Notes& notes) {
  workspace::MountQuery query{.sandbox = random_token()};
  if (blueprint.verb_writes) query.unlock.emplace_back(workspace::git_owner);
  std::optional<Registration> known;
  blueprint.plan = [&]() -> Result<Mounts> {
    TENON_TRY(plan, call.use(workspace::mounts, query, job.options));
    known = {plan.session, query.sandbox};
    return std::move(plan.mounts);
  };
  for (int tries = 1;; ++tries) {
    const auto sandbox = Sandbox::start(call.instance(), blueprint);
    if (!sandbox && known) TENON_CHECK(settle_gone(call, *known, notes));
    TENON_CHECK(sandbox);
    auto exit = run_and_settle(call, *known, **sandbox, job, notes);
    if (!needs_a_new_plan(exit, **sandbox, tries)) return exit;
  }
}

}  // namespace tenon::sandbox
