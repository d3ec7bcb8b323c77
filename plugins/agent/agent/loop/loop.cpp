#include "loop/loop.hpp"

#include "journal/inbox.hpp"
#include "loop/additions.hpp"
#include "loop/calls.hpp"
#include "loop/prompt.hpp"
#include "loop/slips.hpp"
#include "loop/stepping.hpp"
#include "loop/validation.hpp"
#include "team/team.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/support/fence.hpp"

namespace tenon::agent {
namespace {

Ending at_limit(std::string reason, const char* limit) {
  return {Status::stopped, std::move(reason),
          concat("Resume it with a higher --max-", limit, ", or raise agent.limits.", limit, '.')};
}

Next check_limits(const Run& run) {
  const Progress& so_far = run.progress();
  const Limits& limits = so_far.task.limits;
  if (limits.steps && so_far.all_steps() >= *limits.steps)
    return at_limit(concat("it reached the limit of ", *limits.steps, " steps"), "steps");
  const auto unreported = run.model.simulated ? 0 : so_far.unreported_tokens;
  if (limits.tokens && so_far.usage.input + so_far.usage.output + unreported >= *limits.tokens)
    return at_limit(concat("it reached the limit of ", *limits.tokens, " tokens"), "tokens");
  if (!limits.cost || so_far.steps == 0) return go_on;
  if (!so_far.usage.cost && !run.model.simulated) {
    return Ending{Status::stopped,
                  concat("it has a limit on cost, but the prices of ", run.model.model, " are not known"),
                  "Give them in the setting `providers`, under models."};
  }
  if (unreported > 0 && so_far.usage.cost <= 0) {
    return Ending{Status::stopped,
                  concat("it has a limit on cost, but ", run.model.model, " does not report its usage"),
                  "Use --max-tokens, which estimates it."};
  }
  if (so_far.usage.cost >= limits.cost)
    return at_limit(concat("it reached the limit of ", dump(*limits.cost), " on cost"), "cost");
  return go_on;
}

Next check_repeats(const Run& run) {
  if (run.progress().repeats < run.settings.max_repeats) return go_on;
  return Ending{
      Status::stopped,
      concat("the model repeated the same call of '", run.conversation().calls.front().call.name.value_or(""),
             "' ", run.progress().repeats, " times"),
      "Go on in its thread, with a hint for the model, or raise agent.maxRepeats."};
}

Next take_steering(Run& run) {
  TENON_TRY(letters, letters_after(run.call, run.journal.run(), run.progress().inbox_taken));
  for (const auto& [number, text] : letters) {
    if (!text) return Ending{Status::cancelled, "it was aborted"};
    TENON_CHECK(add_users_message(run, {{"source", "steering"}, {"inbox", number}}, *text));
  }
  return go_on;
}

/// The model has answered without a call. To go on means that it has been told what is still wrong.
Next conclude(Run& run) {
  constexpr std::uint32_t most_format_tries = 2;
  const Progress& so_far = run.progress();
  if (so_far.last_stop == model::Stop::refusal)
    return Ending{Status::failed, "the model refused to go on", "Rephrase the task."};
  if (so_far.last_stop == model::Stop::length)
    return Ending{Status::stopped, "the answer was cut at the model's output limit",
                  "Raise its maxOutputTokens, or go on in its thread."};
  const auto is_tool = [&](std::string_view name) {
    return !so_far.task.output_schema && run.toolbox.find(name);
  };
  if (const auto unfinished = why_unfinished(so_far.last_words, so_far.last_stop, is_tool)) {
    if (so_far.nudges < (unfinished->cause.empty() ? 1 : most_format_tries))
      return add_remark(run, "nudge", {{.text = unfinished->remark}}).map([] {
        return std::optional<Ending>();
      });
    // A customer may well be promised something. A task that has only been announced, twice, is not done.
    if (unfinished->cause.empty() && so_far.task.lane != Lane::conversation && !so_far.tried_a_change)
      return Ending{Status::failed, "the model announces work and makes no call",
                    "Try again, or try another model."};
    // Some models have nothing to add to their changes, and the checks judge those.
    if (!unfinished->cause.empty() && !(so_far.tried_a_change && trim(so_far.last_words).empty()))
      return Ending{Status::failed, unfinished->cause,
                    "Try another model, or check that its server knows its format for tool calls."};
  }
  TENON_TRY(objected, hear_objections(run));
  if (objected) return go_on;
  if (!so_far.task.output_schema) return validate_changes(run);
  const auto valid =
      parse_json(without_code_fence(so_far.last_words), "the answer").and_then([&](Json value) {
        return run.call.use(host::validate,
                            {*so_far.task.output_schema, run.output.emplace(std::move(value))});
      });
  if (valid) return validate_changes(run);
  run.output.reset();
  if (so_far.format_tries >= most_format_tries)
    return Ending{Status::failed, concat("the answer does not pass its schema: ", valid.error().message)};
  TENON_CHECK(add_remark(run, "format",
                         {{.text = concat(valid.error().message, "\nAnswer with JSON alone, by this schema: ",
                                          dump(*so_far.task.output_schema))}}));
  return go_on;
}

Next take_turn(Run& run, Stepper& stepper) {
  TENON_CHECK(run.call.proceed());
  if (run.journal.state().has_open_calls()) {
    TENON_GO_ON(check_repeats(run));
    TENON_GO_ON(run_calls(run));
    TENON_CHECK(run.call.use(workspace::refresh, {}, run.as_agent()));
    TENON_CHECK(add_call_notes(run));
  }
  if (run.equipped_after != run.progress().handoffs) {
    TENON_CHECK(equip(run));
    stepper.forget_prompt();
  }
  TENON_GO_ON(take_steering(run));
  if (run.conversation().answered) return conclude(run);
  TENON_GO_ON(check_limits(run));
  return stepper.step();
}

}  // namespace

Result<Ending> run_loop(Run& run) {
  const Task& task = run.progress().task;
  Stepper stepper(run);
  if (task.compacts) return stepper.compact().map([](bool /*shortened*/) { return Ending(); });
  if (run.progress().users_words.empty())
    TENON_CHECK(add_users_message(run, {{"source", "user"}}, task.text, task.attachments));
  while (true) {
    TENON_TRY(ending, take_turn(run, stepper));
    if (ending) return std::move(*ending);
  }
}

}  // namespace tenon::agent
