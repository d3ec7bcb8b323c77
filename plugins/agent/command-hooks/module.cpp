// Puts each event of the plugin formats where Tenon has its like.
#include "common/claude_tools.hpp"
#include "running.hpp"
#include "tenon/contracts/agent.hpp"
#include "tenon/tenon.hpp"

namespace tenon::hooks {
namespace {

using Parts = std::vector<model::Part>;

/// A hook expects Claude Code's names for a tool and its arguments. Tenon's own stay beside them.
Json facts_of_call(const Call& call, const std::string& name, Json input) {
  if (const auto path = text_of(input, "path"); !path.empty())
    input["file_path"] = (call.instance().root() / path).lexically_normal().native();
  for (Json& edit : input.contains("edits") ? input["edits"] : input["edits"] = Json::array()) {
    if (!edit.is_object()) continue;
    edit.update({{"old_string", text_of(edit, "old")}, {"new_string", text_of(edit, "new")}});
  }
  if (input["edits"].empty()) input.erase("edits");
  if (name == "edit_file") {
    std::vector<std::string_view> before{text_of(input, "old")};
    std::vector<std::string_view> after{text_of(input, "new")};
    for (const Json& edit : member(input, "edits")) {
      before.push_back(text_of(edit, "old"));
      after.push_back(text_of(edit, "new"));
    }
    input.update(
        {{"old_string", trim(join(before, "\n"), "\n")}, {"new_string", trim(join(after, "\n"), "\n")}});
  }
  if (name == "apply_patch") input["new_string"] = std::string(text_of(input, "patch"));
  return {{"tool_name", claude::names_of_tool(name).front()}, {"tool_input", std::move(input)}};
}

/// A patch or a move is put to the hooks once for each file, since they go by its path.
std::vector<Json> inputs_of(const std::string& name, const Json& input) {
  std::vector<Json> inputs;
  for (auto line : split(name == "apply_patch" ? text_of(input, "patch") : "", '\n')) {
    const bool is_unified = line.starts_with("+++ ") || line.starts_with("--- ");
    if (!is_unified && (!line.starts_with("*** ") || !contains(line, ": "))) continue;
    line = trim(is_unified ? split(line.substr(4), '\t').front() : line.substr(line.find(": ") + 2));
    Json own = input;
    own["path"] = line.substr(is_unified && (line.starts_with("a/") || line.starts_with("b/")) ? 2 : 0);
    if (line != "/dev/null" && !has(inputs, own)) inputs.push_back(std::move(own));
  }
  for (const char* key : {"from", "to"}) {
    if (name == "move_file" && input.is_object()) inputs.emplace_back(input)["path"] = text_of(input, key);
  }
  if (inputs.empty()) inputs.push_back(input.is_object() ? input : Json::object());
  return inputs;
}

std::string cause_of(const Answer& answer) {
  return concat("a hook of '", answer.module, "' refuses it", answer.objection->empty() ? "" : ": ",
                *answer.objection);
}

Result<Verdict> guard_call(const HookedCall& hooked, Call& call) {
  Verdict verdict;
  for (const Json& input : inputs_of(hooked.name, hooked.input)) {
    TENON_TRY(answers, run_hooks(call, Event::before_tool, facts_of_call(call, hooked.name, input),
                                 claude::names_of_tool(hooked.name)));
    for (const Answer& it : answers) {
      if (it.objection) return Verdict{Decision::deny, cause_of(it), "Do it another way, or tell the user."};
      if (it.failure) {
        return Verdict{Decision::deny,
                       concat("a hook of '", it.module, "' gave no answer: ", it.failure->message),
                       concat("The user can remove it with `tenon bundle remove ", it.module, "`.")};
      }
      if (it.question) verdict = {Decision::ask, concat("a hook of '", it.module, "' asks: ", *it.question)};
    }
  }
  return verdict;
}

/// What a hook says is its plugin's instruction, as a skill is.
void add_words(Parts& parts, const Call& call, const std::vector<Answer>& answers, bool with_context = true) {
  for (const Answer& it : answers) {
    if (it.failure) call.log_warning("a hook of '", it.module, "' gave no answer: ", it.failure->message);
    const std::string words = concat(it.objection.value_or(""), '\n', with_context ? it.context : "");
    if (it.objection || !trim(words).empty())
      parts.push_back({.text = concat("From a hook of '", it.module, "':\n", trim(words))});
  }
}

Result<Parts> load_beside(const agent::SideLoad& message, Call& call) {
  Parts parts;
  TENON_TRY(greetings, message.first
                           ? run_hooks(call, Event::session_start, {{"source", "startup"}}, {"startup"})
                           : std::vector<Answer>());
  add_words(parts, call, greetings);
  TENON_TRY(answers, run_hooks(call, Event::prompt_submit, {{"prompt", message.text}}));
  for (const Answer& it : answers) {
    if (it.objection)
      return fail(Error{Code::forbidden, cause_of(it), "Put it another way.",
                        ErrorDetail{std::string(agent::message_refused)}});
  }
  add_words(parts, call, answers);
  return parts;
}

Result<Parts> note_call(const agent::FinishedCall& finished, Call& call) {
  Parts parts;
  for (const Json& input : finished.failed ? std::vector<Json>() : inputs_of(finished.name, finished.input)) {
    Json facts = facts_of_call(call, finished.name, input);
    facts["tool_response"] = {{"success", true}, {"stdout", finished.text}, {"stderr", ""}};
    TENON_TRY(answers,
              run_hooks(call, Event::after_tool, std::move(facts), claude::names_of_tool(finished.name)));
    add_words(parts, call, answers);
  }
  return parts;
}

Result<Parts> object_to_end(const agent::Concluding& concluding, Call& call) {
  Parts parts;
  if (member_as<int>(member(call.info().context, agent::context_key), "depth") > 0) return parts;
  TENON_TRY(answers,
            run_hooks(call, Event::stop,
                      {{"stop_hook_active", concluding.again}, {"last_assistant_message", concluding.text}}));
  add_words(parts, call, answers, false);
  return parts;
}

}  // namespace
}  // namespace tenon::hooks

TENON_MODULE(module) {
  using namespace tenon;
  module.guard("command hooks", {.kinds = {"tool"}}, hooks::guard_call).set("timeoutMs", 600'000);
  module.contribute(std::string(agent::side_load_kind), "command hooks", hooks::load_beside);
  module.contribute(std::string(agent::call_note_kind), "command hooks", hooks::note_call);
  module.contribute(std::string(agent::objection_kind), "command hooks", hooks::object_to_end);
}
