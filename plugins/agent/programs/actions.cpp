#include "actions.hpp"

#include "scope.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/contracts/offer.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/fence.hpp"
#include "tenon/support/run_approvals.hpp"
#include "tenon/support/verb_paths.hpp"

namespace tenon::programs {
namespace {

Request request_for(const Try& attempt, std::string_view kind, std::string_view name, Json input) {
  Request request{.kind = std::string(kind), .name = std::string(name), .input = std::move(input)};
  if (const auto seconds = attempt.action.timeout_seconds)
    request.options.timeout_ms = static_cast<std::uint32_t>(*seconds * 1000);
  request.on_question = attempt.on_question;
  return request;
}

/// Knowing a name must not get round what the caller is offered.
Result<> check_offered(const Call& call, const char* kind, const std::string& name) {
  if (member(call.info().context, host::offer_key).is_null()) return {};
  TENON_TRY(offered, call.use(host::contributions, {kind, false, name}));
  if (std::ranges::any_of(offered, [&](const Json& it) { return text_of(it, "name") == name; })) return {};
  return fail(Code::forbidden, concat("the ", kind, " '", name, "' is not offered to this caller"),
              "Add its module to the caller's.");
}

/// A text as it is, and any other value as a line of JSON.
Result<> pipe_into(Request& request, const Try& attempt) {
  const auto& piped = attempt.action.piped;
  TENON_TRY(value, piped ? fill_in(*piped, attempt.scope) : member(attempt.scope, "value"));
  request.read = [text = value.is_string() ? value.get<std::string>() : dump(value) + '\n',
                  sent = std::size_t{0}](std::span<char> buffer) mutable -> Result<std::size_t> {
    const std::size_t count = text.copy(buffer.data(), buffer.size(), sent);
    sent += count;
    return count;
  };
  return {};
}

Result<Reply> call_named(const Try& attempt, Json input) {
  const auto& tool = attempt.action.tool;
  const std::string& name = tool ? *tool : *attempt.action.verb;
  const char* kind = tool ? "tool" : "verb";
  TENON_CHECK(check_offered(attempt.call, kind, name));
  // A text or a list cannot be a verb's arguments, so it is only its stdin.
  if (input.is_null() || (!tool && !attempt.action.input && !input.is_object())) input = Json::object();
  TENON_TRY(resolved, tool ? std::move(input)
                           : with_paths_from(attempt.call.instance().root().native(), attempt.call, name,
                                             std::move(input)));
  Request request = request_for(attempt, kind, name, std::move(resolved));
  request.options.context = Json{{context_key, true}};
  if (!tool) TENON_CHECK(pipe_into(request, attempt));
  std::string printed;
  request.on_event = [&](const Json& event, std::string_view bytes) {
    if (text_of(event, "type") == "stdout" && printed.size() <= most_output_bytes) printed += bytes;
  };
  TENON_TRY(reply, attempt.call.call(std::move(request)));
  printed += reply.bytes;
  if (reply.json.is_null() && !printed.empty()) reply.json = as_utf8(std::move(printed));
  return std::move(reply);
}

std::vector<model::Part> as_attachment(const Json& input) {
  if (input.is_null() || input == Json::object()) return {};
  return {{.text = input.is_string() ? input.get<std::string>() : dump(input), .untrusted = true}};
}

Result<Reply> ask_model(const Try& attempt, const Json& input) {
  const Action& action = attempt.action;
  TENON_TRY(question, fill_in_text(*action.ask, attempt.scope));
  TENON_TRY(facts, attempt.call.use(model::resolve, {action.model}));
  model::Message message{model::Role::user, as_attachment(input)};
  for (auto& part : message.parts) part.text = fenced(part.text);
  message.parts.push_back({.text = std::move(question)});
  const auto system = concat(
      fence_rule,
      action.output_schema ? "\nAnswer with JSON alone, by this schema: " + dump(*action.output_schema) : "");
  const std::string prompt = model::prompt_line(model::Preamble{system}) + model::prompt_line(message);
  Request request =
      request_for(attempt, "service", model::step.name,
                  encode(model::Step{.model = facts.model, .output_schema = action.output_schema}));
  request.bytes = prompt;
  TENON_TRY(reply, attempt.call.call(std::move(request)));
  TENON_TRY(answer, decode<model::Answer>(std::move(reply.json)));
  if (answer.failure) return fail(Code::unavailable, answer.failure->message, answer.failure->hint);
  if (answer.stop != model::Stop::end)
    return fail(Code::unavailable, concat("the model's answer ended with ", name_of(answer.stop)),
                "Ask for less.");
  if (!action.output_schema) return Reply{answer.message.text()};
  const auto value = parse_json(without_code_fence(answer.message.text()), "the answer");
  const auto valid = value.and_then(
      [&](const Json& it) { return attempt.call.use(host::validate, {*action.output_schema, it}); });
  if (valid) return Reply{*value};
  return fail(Code::unavailable,
              concat("the model's answer does not pass its schema: ", valid.error().message),
              "Give the action retries.");
}

/// Nothing unless it is completed, as after an approval from elsewhere.
Result<std::optional<Json>> recorded_outcome(const Call& call, const std::string& run) {
  Json last;
  Request request{
      .kind = "service", .name = std::string(agent::read_service.name), .input = encode(agent::Reading{run})};
  request.on_event = [&](const Json& event, std::string_view /*bytes*/) { last = event; };
  TENON_TRY(summary, call.call(std::move(request)));
  return text_of(summary.json, "status") == "completed" ? std::optional(std::move(last)) : std::nullopt;
}

Result<Json> run_agent(const Try& attempt, const Json& input) {
  const Action& action = attempt.action;
  auto& run = attempt.checkpoint.run;
  TENON_TRY(recorded, run ? recorded_outcome(attempt.call, *run) : std::nullopt);
  if (recorded) return std::move(*recorded);
  TENON_TRY(words, fill_in_text(*action.task, attempt.scope));
  const Lane lane = attempt.call.info().caller.lane;
  const agent::Task task{.text = std::move(words),
                         .attachments = as_attachment(input),
                         .model = action.model,
                         .lane = lane == Lane::both ? Lane::standalone : lane,
                         .output_schema = action.output_schema,
                         .agent = action.agent};
  Request request = request_for(attempt, "service", run ? agent::resume.name : agent::run_service.name,
                                run ? encode(agent::Resuming{*run}) : encode(task));
  Result<> saved;
  tenon_call running = 0;
  request.on_start = [&](tenon_call started) { running = started; };
  request.on_event = [&](const Json& event, std::string_view /*bytes*/) {
    if (text_of(event, "type") != "runStarted") return;
    run = text_of(event, "runId");
    saved = attempt.save();
    if (!saved) attempt.call.cancel(running);
  };
  request.on_question = [&](const Json& question) { return agent::relay_approval(attempt.call, question); };
  TENON_TRY(reply, attempt.call.call(std::move(request)));
  TENON_CHECK(saved);
  return std::move(reply.json);
}

Result<Reply> give_task(const Try& attempt, const Json& input) {
  TENON_TRY(outcome, run_agent(attempt, input).and_then(decode<agent::Outcome>));
  if (outcome.status == agent::Status::completed) return Reply{outcome.output.value_or(outcome.text)};
  const auto said =
      concat("run ", outcome.run, " is ", name_of(outcome.status), ": ", outcome.reason.value_or(""));
  return fail(outcome.approval ? Code::approval_required : Code::unavailable, said, agent::hint_of(outcome));
}

}  // namespace

Result<Reply> try_action(const Try& attempt) {
  const Action& action = attempt.action;
  TENON_TRY(input, action.input ? fill_in(*action.input, attempt.scope) : member(attempt.scope, "value"));
  if (action.ask) return ask_model(attempt, input);
  return action.task ? give_task(attempt, input) : call_named(attempt, std::move(input));
}

}  // namespace tenon::programs
