#include "journal/state.hpp"

#include "tenon/support/fence.hpp"

namespace tenon::agent {

model::Part error_result(const model::Part& call, std::string text) {
  return {.type = model::PartType::result,
          .text = std::move(text),
          .id = call.id,
          .name = call.name,
          .error = true};
}

void State::add_message(model::Message message) {
  for (model::Part& part : message.parts) {
    conversation.untrusted |= part.untrusted;
    if (part.untrusted && part.type != model::PartType::image) part.text = fenced(part.text);
  }
  conversation.lines += model::prompt_line(message);
  conversation.answered = false;
}

void State::take_task(const Json& event) {
  auto task = decode<Task>(member(event, "task"));
  progress.task_fault = task ? "" : task.error().message;
  progress.task = std::move(task).value_or(Task{});
}

void State::take_role(const Json& event) {
  take_task(event);
  progress.system = text_of(event, "system");
  progress.role = member_as<Role>(event, "role");
  conversation.untrusted |= progress.role.untrusted;
  conversation.handed_to.erase(progress.role.name);
}

void State::close_calls() {
  if (!has_open_calls()) return;
  model::Message results{model::Role::tool};
  for (OpenCall& open : std::exchange(conversation.calls, {})) {
    if (!open.result) {
      open.result = {error_result(
          open.call, open.started ? std::string(interrupted_text) : "It did not run: its run ended first.")};
    }
    std::ranges::move(*open.result, std::back_inserter(results.parts));
  }
  add_message(std::move(results));
  if (const auto handoff = std::exchange(progress.handoff, std::nullopt)) {
    conversation.handed_to[progress.role.name] = text_of(member(*handoff, "role"), "name");
    take_role(*handoff);
    ++progress.handoffs;
  }
}

void State::add_answer(const Json& event, model::Message message) {
  const auto usage = member_as<model::Usage>(event, "usage");
  ++progress.steps;
  progress.usage += usage;
  progress.last_words = message.text();
  progress.last_stop = member_as<model::Stop>(event, "stop");
  std::string calls;
  for (const model::Part& part : message.parts) {
    if (part.type != model::PartType::call) continue;
    conversation.calls.push_back({concat(progress.steps, '.', conversation.calls.size() + 1), part});
    calls +=
        concat(part.name.value_or(""), '\0',
               parse_json(part.text).map([](const Json& it) { return dump(it); }).value_or(part.text), '\0');
  }
  progress.repeats = !calls.empty() && calls == progress.last_calls ? progress.repeats + 1 : 1;
  progress.last_calls = std::move(calls);
  add_message(std::move(message));
  conversation.answered = !has_open_calls();
  if (has_open_calls()) progress.nudges = 0;
  if (usage.input + usage.output == 0)
    progress.unreported_tokens += (progress.system.size() + conversation.lines.size()) / bytes_a_token;
  if (usage.input == 0) return;
  conversation.known_tokens = usage.input + usage.output;
  conversation.known_bytes = conversation.lines.size();
}

void State::compact(const Json& event) {
  const auto lines = split(conversation.lines, '\n');
  const auto kept = std::min(member_as<std::size_t>(event, "kept"), lines.size() - 1);
  const std::string tail = join(std::span(lines).last(kept + 1), "\n");
  conversation.lines.clear();
  add_message(member_as<model::Message>(event, "message"));
  conversation.lines += tail;
  conversation.known_tokens = conversation.known_bytes = 0;
  progress.usage += member_as<model::Usage>(event, "usage");
}

void State::resume(const Json& event) {
  take_task(event);
  progress.repeats = std::min(progress.repeats, 1U);
  progress.nudges = 0;
  if (!conversation.answered) return;
  if (progress.last_stop == model::Stop::length)
    add_message({model::Role::user, {{.text = "Your answer was cut at the output limit. Go on."}}});
  if (progress.last_stop == model::Stop::refusal)
    add_message({model::Role::user, {{.text = "The user has resumed the run. Go on if you can."}}});
}

void State::apply(const Json& event) {
  const auto type = text_of(event, "type");
  const auto named = std::ranges::find(conversation.calls, text_of(event, "call"), &OpenCall::key);
  OpenCall* call = named != conversation.calls.end() ? &*named : nullptr;
  if (type == "runStarted") {
    close_calls();
    progress = {};
    take_role(event);
    if (progress.task.is_auto) conversation.is_auto = progress.task.is_auto;
  } else if (type == "runResumed") {
    resume(event);
  } else if (type == "message") {
    auto message = member_as<model::Message>(event, "message");
    const auto source = text_of(event, "source");
    if ((source == "user" || source == "steering") && !message.parts.empty())
      progress.users_words.push_back(message.parts.back().text);
    progress.repairs += source == "checks" ? 1 : 0;
    progress.format_tries += source == "format" ? 1 : 0;
    progress.nudges += source == "nudge" ? 1 : 0;
    progress.inbox_taken = std::max(progress.inbox_taken, member_as<std::uint64_t>(event, "inbox"));
    source == "model" ? add_answer(event, std::move(message)) : add_message(std::move(message));
  } else if (type == "callStarted" && call != nullptr) {
    call->started = true;
    if (progress.task.mode == Mode::propose) call->input = member(event, "input");
    progress.tried_a_change |= !is_true(event, "readOnly");
  } else if (type == "approvalRequested" || type == "approvalAnswered") {
    // Until a question of its own is answered with yes, a call has done nothing.
    if (call != nullptr && is_true(event, "own")) {
      call->asked = true;
      call->started = is_true(event, "approved");
    }
    if (event.contains("always")) conversation.standing_approvals.emplace(text_of(event, "always"));
    for (const Json& kind : member(event, "kinds")) conversation.standing_approvals.insert(dump(kind));
    if (is_true(event, "auto")) conversation.is_auto = true;
  } else if (type == "callFinished" && call != nullptr) {
    call->result = member_as<std::vector<model::Part>>(event, "parts");
    progress.delegated_steps += member_as<std::uint32_t>(event, "steps");
    if (event.contains("usage")) progress.usage += member_as<model::Usage>(event, "usage");
    if (event.contains("handoff")) progress.handoff = event["handoff"];
    if (is_true(event, "drafted"))
      progress.drafted.push_back({call->key, std::string(text_of(event, "name")), std::move(call->input)});
    if (std::ranges::all_of(conversation.calls, [](const OpenCall& it) { return it.result.has_value(); }))
      close_calls();
  } else if (type == "compacted") {
    compact(event);
  } else if (type == "checked" && text_of(event, "phase") == "before") {
    progress.baseline = member(event, "report");
  } else if (type == "runFinished" && is_true(event, "rolledBack")) {
    progress.rolled_back = true;
    add_message({model::Role::user, {{.text = "The file changes of that run were rolled back."}}});
  } else if (type == "undone") {
    close_calls();
    add_message({model::Role::user, {{.text = "The user has undone the file changes of that run."}}});
  } else if (type == "redone") {
    add_message({model::Role::user, {{.text = "The user has brought the file changes of that run back."}}});
  }
  progress.last_seq = member_as<std::uint64_t>(event, "seq");
}

}  // namespace tenon::agent
