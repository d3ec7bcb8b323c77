// The tool `run_code`, its verb and its service.
#include "contributions.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::code {
namespace {

constexpr std::uint32_t kept_output_bytes = 1 << 20;

Json known_languages(const Json& settings) {
  const auto language = [](const std::vector<std::string>& command, const char* image) {
    return Json{{"command", command}, {"image", image}};
  };
  // Under -s, a command that reads its input would swallow the rest of the code.
  constexpr const char* read_first = R"sh(eval "$(cat)")sh";
  Json languages{{"python", language({"python3", "-"}, "python:3-alpine")},
                 {"javascript", language({"node", "-"}, "node:lts-alpine")},
                 {"bash", language({"bash", "-c", read_first}, "bash:5")},
                 {"sh", language({"sh", "-c", read_first}, "busybox")}};
  if (settings.contains("languages")) languages.merge_patch(settings["languages"]);
  return languages;
}

Result<Execution> plan_execution(const Snippet& snippet, const Json& settings) {
  Json languages = known_languages(settings);
  const std::string name = lower_case(snippet.language);
  // The other Tenon has languages of its own, and gets only the name.
  if (text_of(settings, "backend") == "hosted") languages[name]["command"] = Json::array({name});
  if (!languages.contains(name)) {
    std::vector<std::string> names;
    for (const auto& [known, members] : languages.items()) names.push_back(known);
    return fail(Code::validation, concat("the language '", snippet.language, "' is not set up"),
                concat("Use one of: ", join(names, ", "), '.'));
  }
  const double usual = settings["timeoutSeconds"];
  Json planned{
      {"language", name},
      {"image", ""},
      {"memoryMiB", settings["memoryMiB"]},
      {"maxProcesses", settings["maxProcesses"]},
      {"outputBytes", kept_output_bytes},
      {"timeoutMs",
       static_cast<std::uint32_t>(std::min(usual, snippet.timeout_seconds.value_or(usual)) * 1000) + 1}};
  planned.update(languages[name]);
  auto execution = decode<Execution>(std::move(planned));
  if (!execution)
    execution.error().message = concat("setting code.languages.", name, ": ", execution.error().message);
  return execution;
}

/// A backend's question about a host becomes this call's, so that it shows the code, and a run can park on
/// it.
std::optional<Result<Reply>> ask_as_own(const Json& question, const Call& call) {
  if (text_of(question, "type") != "approval" || !is_true(member(question, "details"), "forProject"))
    return std::nullopt;
  const auto answer = call.use(host::approve_for_project,
                               {std::string(text_of(question, "reason")), member(question, "details"), true});
  if (answer) return Reply{{{"approved", true}, {"project", answer->for_project}}};
  if (answer.error().code == Code::forbidden)
    return Reply{{{"approved", false}, {"reason", answer.error().message}}};
  return fail(Code::unavailable, answer.error().message);
}

Result<Ran> run_with_status(const Snippet& snippet, Call& call) {
  auto ran = run_snippet(snippet, call);
  if (ran) call.set_status(static_cast<std::uint8_t>(ran->status));
  return ran;
}

struct Language {
  std::string language;
  static constexpr auto fields =
      tenon::fields(field("language", &Language::language, "Such as python").positional());
};

Result<Reply> run_stdin(const Language& wanted, Call& call) {
  TENON_TRY(text, call.read_all());
  TENON_TRY(ran, run_snippet({wanted.language, decode_text(std::move(text))}, call));
  const auto status = static_cast<std::uint8_t>(ran.status);
  if (!call.wants_text()) return Reply{encode(ran), {}, status};
  call.print(ran.out);
  call.print_error(
      concat(ran.err, ran.truncated ? "[Some output is left out.]\n" : "", ran.note ? *ran.note + '\n' : ""));
  return Reply{{}, {}, status};
}

}  // namespace

Result<Ran> run_snippet(const Snippet& snippet, Call& call) {
  const Json& settings = call.instance().setting("code");
  TENON_TRY(execution, plan_execution(snippet, settings));
  TENON_TRY(backends, call.use(host::contributions, {std::string(backend_kind)}));
  std::vector<std::string_view> names;
  for (const Json& backend : backends) {
    if (names.emplace_back(text_of(backend, "name")) != text_of(settings, "backend")) continue;
    Request request{std::string(backend_kind),
                    std::string(names.back()),
                    encode(execution),
                    snippet.code,
                    {.module = std::string(text_of(backend, "module"))}};
    request.on_question = [&](const Json& question) { return ask_as_own(question, call); };
    TENON_TRY(reply, call.call(std::move(request)));
    auto ran = decode<Ran>(std::move(reply.json));
    if (ran && ran->timed_out) ran->note = "It ran out of time.";
    return ran;
  }
  return fail(Code::unavailable, concat("no backend for code is named '", text_of(settings, "backend"), "'"),
              concat("Set code.backend to one of: ", join(names, ", "), '.'));
}

void add_tool(Module& module) {
  module.service(run, run_snippet);
  module
      .tool("run_code",
            "Run a short program in isolation, with none of the project's files, and get its output",
            run_with_status)
      .idempotent()
      .untrusted();
  // An approval could not show code that comes on stdin, so it is not for agents.
  module.verb("code run", "Run the code on stdin in isolation", run_stdin).needs_approval();
}

}  // namespace tenon::code
