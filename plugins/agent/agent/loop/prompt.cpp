#include "loop/prompt.hpp"

#include "language_names.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/fence.hpp"

namespace tenon::agent {
namespace {

/// "Portuguese (pt-BR)" for a tag. Anything else is taken as a name already, but it stays a short phrase: an
/// untrusted file may set it.
std::string language_name(std::string_view setting) {
  const std::string code = lower_case(setting.substr(0, setting.find_first_of("-_")));
  std::string shown(split(utf8_prefix(setting, 40), '\n').front());
  for (const auto entry : split(TENON_LANGUAGE_NAMES, '|')) {
    if (code.size() == 2 && entry.starts_with(code)) return concat(trim(entry.substr(2)), " (", shown, ')');
  }
  return shown;
}

}  // namespace

Result<std::string> system_prompt(const Call& call, const Task& task, const std::string& instructions,
                                  const CallOptions& as_agent) {
  TENON_TRY(guide, call.use(host::agents_md, {.tools = false, .verbs = task.mode == Mode::change}, as_agent));
  std::string text =
      concat(guide.text, "\n## This run\n\nThe project is in ", call.instance().root().native(),
             ". Work until the task is done, then say briefly what you did and what is left.\n"
             "Files with secrets, such as .env, are hidden or masked, and some paths are read-only.\n",
             fence_rule, '\n');
  if (task.agent)
    text += concat("You are the agent '", *task.agent, "'.", instructions.empty() ? "" : "\n\n", instructions,
                   "\n\n");
  if (task.mode == Mode::read_only)
    text += "This run is read-only: you cannot change anything or run commands.\n";
  if (task.mode == Mode::propose)
    text +=
        "Your file changes go into a draft, which the user gets as a diff. It starts empty with each task. "
        "Reading and listing show the draft, but searches show the files without it. You cannot run "
        "commands.\n";
  // Not every model can be held to a schema by its API.
  if (task.output_schema)
    text += concat("Your final answer is JSON alone, by this schema: ", dump(*task.output_schema), '\n');
  const auto language = trim(text_of(call.instance().setting("language"), "response"));
  if (!language.empty() && language != "auto")
    text +=
        concat("Answer in ", language_name(language), ". Leave code, commands and file names as they are.\n");
  return text;
}

Result<> add_users_message(Run& run, Json event, const std::string& words,
                           const std::vector<model::Part>& attachments) {
  model::Message message{model::Role::user};
  CallOptions options = run.as_agent();
  TENON_TRY(contributors, run.call.use(host::contributions, {std::string(side_load_kind)}, options));
  options.timeout_ms = 30'000;
  for (const Json& contributor : contributors) {
    options.module = text_of(contributor, "module");
    auto parts =
        run.call.call<std::vector<model::Part>>(side_load_kind, text_of(contributor, "name"),
                                                SideLoad{words, run.conversation().lines.empty()}, options);
    TENON_CHECK(run.call.proceed());
    if (!parts && parts.error().has_reason(message_refused)) return fail(parts.error());
    if (!parts)
      run.call.log_warning("the side-load of module '", *options.module,
                           "' is left out: ", parts.error().message);
    for (auto& part : parts.value_or(std::vector<model::Part>())) {
      if (part.type == model::PartType::text)
        part.text = concat("Context from module ", *options.module, ":\n", part.text);
      if (part.type == model::PartType::text || part.type == model::PartType::image)
        message.parts.push_back(std::move(part));
    }
  }
  message.parts.insert(message.parts.end(), attachments.begin(), attachments.end());
  message.parts.push_back({.text = words});
  event["type"] = "message";
  event["message"] = encode(message);
  return run.journal.record(std::move(event));
}

Result<> add_remark(Run& run, const char* source, std::vector<model::Part> parts) {
  return run.journal.record({{"type", "message"},
                             {"source", source},
                             {"message", encode(model::Message{model::Role::user, std::move(parts)})}});
}

}  // namespace tenon::agent
