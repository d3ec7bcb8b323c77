#include "runner.hpp"

#include <future>

#include "actions.hpp"
#include "common/back_off.hpp"
#include "scope.hpp"

namespace tenon::programs {
namespace {

bool is_final(Code code) {
  return has(std::array{Code::validation, Code::forbidden, Code::read_only, Code::approval_required,
                        Code::cancelled},
             code);
}

/// What a person saw of a question.
Json essence_of(const Json& question) {
  return {{"kind", member(question, "kind")},
          {"name", member(question, "name")},
          {"input", member(question, "input")},
          {"reason", member(question, "reason")}};
}

/// The stored answer to a tool's question. Without one the run parks for what `asked` then holds.
Result<Reply> answer_to(const Json& question, const Action& action, const Checkpoint& checkpoint,
                        std::optional<Json>& asked) {
  const std::string text(text_of(question, "text"));
  if (const auto given = checkpoint.answers.find(text); given != checkpoint.answers.end())
    return Reply{{{"answered", true}, {"text", given->second}}};
  // Whatever is above that tool has begun, and could not be taken up again.
  if (action.tool != text_of(question, "tool") || member(question, "wait") == false)
    return fail(Code::unavailable, "nobody is there to ask", "Make it an action of its own, which can wait.");
  asked = Json{{"kind", agent::question_kind}, {"name", *action.tool}, {"reason", text}};
  return fail(Code::approval_required, concat("it waits for an answer: ", text));
}

class Runner {
 public:
  Runner(Call& call, const db::Lease& lease, const std::string& id, Consent consent, Checkpoints stored)
      : call_(call), lease_(lease), id_(id), consent_(std::move(consent)), stored_(std::move(stored)) {}

  Result<Json> run(const Setup& setup) {
    Json scope{{"input", setup.input}, {"value", setup.input}, {"steps", Json::object()}};
    for (std::span steps(setup.program.steps); !steps.empty();) {
      const auto count =
          std::max<std::size_t>(1, std::ranges::find(steps, false, &Step::parallel) - steps.begin());
      TENON_TRY(outputs, run_together(steps.first(count), scope));
      scope["steps"].update(outputs);
      if (!outputs.empty())
        scope["value"] = steps.front().parallel ? std::move(outputs) : std::move(outputs.front());
      steps = steps.subspan(count);
    }
    return std::move(scope["value"]);
  }

 private:
  /// The outputs of those that ran, by name. Each goes as far as it can, whatever happens to the others.
  Result<Json> run_together(std::span<const Step> steps, const Json& scope) {
    std::vector<std::pair<std::string, std::future<Result<Json>>>> running;
    for (const Step& step : steps) {
      TENON_TRY(due, holds(step.when, scope, call_));
      if (due)
        running.emplace_back(step.name,
                             std::async(std::launch::async, [&] { return run_step(step, scope); }));
    }
    Json outputs = Json::object();
    for (auto& [name, step] : running) {
      TENON_TRY(output, step.get());
      outputs[name] = std::move(output);
    }
    return outputs;
  }

  Result<Json> run_step(const Step& step, Json scope) {
    for (std::size_t i = 0; i < step.actions.size(); ++i) {
      const std::string key = concat(step.name, '.', i + 1);
      auto output = run_action(step.actions[i], key, scope);
      if (!output)
        return fail(output.error().code, concat("action ", key, ": ", output.error().message),
                    output.error().hint);
      scope["value"] = std::move(*output);
    }
    return std::move(scope["value"]);
  }

  Result<Json> run_action(const Action& action, const std::string& key, const Json& scope) {
    const auto found = stored_.find(key);
    Checkpoint checkpoint = found != stored_.end() ? found->second : Checkpoint();
    if (checkpoint.done) return std::move(checkpoint.output);
    TENON_TRY(due, holds(action.when, scope, call_));
    if (!due) return member(scope, "value");
    if (action.once && found != stored_.end() && !checkpoint.question && !checkpoint.run && !consent_.repeats)
      return fail(Code::conflict, "it is to run once, and may have taken effect",
                  "Look whether it did. `--repeat` runs it again.");
    TENON_CHECK(call_.proceed());
    call_.emit({{"type", "progress"},
                {"message",
                 concat(key, ": ",
                        action.tool.value_or(action.verb.value_or(action.ask ? "a model" : "an agent")))}});

    const auto approved = std::exchange(checkpoint.question, std::nullopt);
    const auto save = [&] { return store_checkpoint(lease_, id_, key, checkpoint); };
    std::optional<Json> asked;
    const auto on_question = [&](const Json& question) -> std::optional<Result<Reply>> {
      if (text_of(question, "type") == "runQuestion") return answer_to(question, action, checkpoint, asked);
      if (text_of(question, "type") != "approval") return std::nullopt;
      if (consent_.approves && approved == essence_of(question)) return Reply{{{"approved", true}}};
      asked = essence_of(question);
      return std::nullopt;
    };
    auto output = pass_gate(action, scope, approved, checkpoint)
                      .and_then([&] { return action.once ? save() : Result<>(); })
                      .and_then([&] {
                        return try_with_retries({call_, action, scope, checkpoint, save, on_question});
                      });
    if (asked && !output && output.error().code == Code::approval_required) checkpoint.question = asked;
    if (checkpoint.question) TENON_CHECK(save());
    if (!output && output.error().code == Code::approval_required)
      output.error().hint = way_on(checkpoint, output.error().hint);
    TENON_CHECK(output);
    if (dump(*output).size() > most_output_bytes)
      return fail(Code::validation, "its output is larger than 16 MiB", "Have it write a file.");
    checkpoint = {.done = true, .output = std::move(*output)};
    TENON_CHECK(save());
    return std::move(checkpoint.output);
  }

  std::string way_on(const Checkpoint& parked, std::string_view agents_hint) const {
    if (parked.run) return concat(agents_hint, " Then `tenon program resume ", id_, "` goes on.");
    return parked.wants_an_answer() ? concat("`tenon program answer ", id_, " TEXT` answers it, and goes on.")
                                    : concat("`tenon program approve ", id_, "` allows it, and goes on.");
  }

  /// The action's own `approval`. Once it is given, the action may still park for another.
  Result<> pass_gate(const Action& action, const Json& scope, const std::optional<Json>& approved,
                     Checkpoint& checkpoint) {
    if (!action.approval || checkpoint.run || (approved && approved->contains("kind"))) return {};
    TENON_TRY(reason, fill_in_text(*action.approval, scope));
    const Json question{{"reason", reason}};
    if (consent_.approves && approved == question) return {};
    const auto given = call_.use(host::approve, {.reason = reason, .even_if_typed = true});
    if (given) return {};
    if (given.error().code != Code::approval_required)
      return fail(Code::forbidden, concat("it was not approved: ", reason));
    checkpoint.question = question;
    return fail(Code::approval_required, concat("it needs approval: ", reason));
  }

  Result<Json> try_with_retries(const Try& attempt) {
    const Action& action = attempt.action;
    const BackOff back_off{.first_seconds = action.backoff_seconds, .longest_seconds = 3600};
    for (std::uint32_t tries = 0;; ++tries) {
      auto reply = try_action(attempt);
      if (reply && reply->status == 0) return std::move(reply->json);
      TENON_CHECK(call_.proceed());
      if (tries < action.retries && (reply || !is_final(reply.error().code))) {
        TENON_CHECK(sleep_in(call_, back_off.after(tries + 1)));
        continue;
      }
      if (action.may_fail && (reply || reply.error().code != Code::approval_required))
        return reply ? std::move(reply->json) : Json{{"error", error_to_json(reply.error())}};
      TENON_CHECK(reply);
      return fail(Code::conflict, concat("it ended with status ", +reply->status, ": ",
                                         utf8_prefix(dump(reply->json), 1000)));
    }
  }

  Call& call_;
  const db::Lease& lease_;
  const std::string& id_;
  const Consent consent_;
  const Checkpoints stored_;
};

}  // namespace

Result<Json> run_steps(Call& call, const db::Lease& lease, const std::string& id, const Setup& setup,
                       const Consent& consent) {
  TENON_TRY(stored, read_checkpoints(call, id));
  return Runner(call, lease, id, consent, std::move(stored)).run(setup);
}

}  // namespace tenon::programs
