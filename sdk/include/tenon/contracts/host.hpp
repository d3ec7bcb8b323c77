// The host's own services. Every module may use them: call.use(tenon::host::ro_hint, {"gen/api.h"}).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tenon/link.hpp"

namespace tenon::host {

struct Kind {
  std::string kind;
  bool with_origins = false;
  std::optional<std::string> demanding{};
  static constexpr auto fields =
      tenon::fields(field("kind", &Kind::kind),
                    field("withOrigins", &Kind::with_origins,
                          "Plain data also has its moduleFolder, and what comes with Tenon has builtIn"),
                    field("demanding", &Kind::demanding,
                          "Of what modules declare on demand, wait only for this name, or with an empty one "
                          "for nothing. By default a list of tools or verbs waits for all"));
};

struct Demand {
  std::optional<std::string> name;
  static constexpr auto fields = tenon::fields(
      field("name", &Demand::name, "What a caller has not found. Without it, all is being listed"));
};

/// `Result<>(const Demand&, Call&)`, for what is costly to find out. It may call Module::declare_later().
inline constexpr std::string_view demand_kind = "tenonDemand";

/// Module::declare_later() uses it. The input is like the result of a dynamic module's init.
inline constexpr Service<Json, void> declare{"host.declare", "Adds contributions of the calling module's"};

/// `Result<>(const Nothing&, Call&)`. A running host calls it when it takes the module out of use, so that
/// the module can end what it has started. Calls in flight go on.
inline constexpr std::string_view retirement_kind = "tenonRetirement";

/// Each item is a descriptor with its "kind", "name" and "module", and "handler": true unless it is plain
/// data. To call one of a kind that is not the host's, list the kind under "consumes" in the manifest and
/// name the module in CallOptions.
inline constexpr Service<Kind, std::vector<Json>> contributions{
    "host.contributions", "The contributions of one kind that the caller may use, in boot order"};

/// Set on a contribution that only tidies up after its own module. It is not listed until that has booted.
inline constexpr const char* once_booted_mark = "onceBooted";

struct ModuleName {
  std::string module;
  static constexpr auto fields = tenon::fields(field("module", &ModuleName::module));
};

/// For a module that will be called shortly and is slow to load. It returns at once, and the module boots on
/// another thread, with its lazy requirements. A failure shows at the first call.
inline constexpr Service<ModuleName, void> boot_soon{"host.bootSoon",
                                                     "Boots a module ahead of its first call"};

/// A running host takes up modules that are added, changed or removed. Ask this before you use contributions
/// that you have kept.
inline constexpr Service<Nothing, std::uint64_t> revision{"host.revision",
                                                          "A number that rises whenever the modules change"};

struct AgentsMdRequest {
  std::optional<std::size_t> budget;
  bool project_files = true;
  bool tools = true;
  bool verbs = true;
  static constexpr auto fields = tenon::fields(
      field("budget", &AgentsMdRequest::budget, "Most bytes; agentsMd.maxBytes by default"),
      field("projectFiles", &AgentsMdRequest::project_files, "Include the project's own AGENTS.md files"),
      field("tools", &AgentsMdRequest::tools,
            "False for a reader who gets the tools with their guidance. It is then told only of a few verbs "
            "that are no tools")
          .defaulted(),
      field("verbs", &AgentsMdRequest::verbs, "False for one without a shell").defaulted());
};

struct Section {
  std::string module;
  std::string title;
  int priority = 0;
  std::size_t bytes = 0;
  bool dropped = false;
  static constexpr auto fields =
      tenon::fields(field("module", &Section::module), field("title", &Section::title),
                    field("priority", &Section::priority), field("bytes", &Section::bytes),
                    field("dropped", &Section::dropped, "Left out to fit the budget"));
};

struct AgentsMd {
  std::string text;
  std::vector<Section> sections;
  static constexpr auto fields =
      tenon::fields(field("text", &AgentsMd::text), field("sections", &AgentsMd::sections));
};

inline constexpr Service<AgentsMdRequest, AgentsMd> agents_md{"host.agentsMd",
                                                              "AGENTS.md for the caller's audience and lane"};

struct HintQuery {
  std::string path;
  static constexpr auto fields = tenon::fields(
      field("path", &HintQuery::path, "Relative to the project root, or absolute where it is outside"));
};

struct Hint {
  std::optional<std::string> hint;
  std::optional<std::string> module;
  static constexpr auto fields = tenon::fields(field("hint", &Hint::hint), field("module", &Hint::module));
};

inline constexpr Service<HintQuery, Hint> ro_hint{
    "host.roHint", "What to do instead of writing a read-only path: the first answer in boot order"};

struct Validation {
  Json schema;
  Json value;
  static constexpr auto fields =
      tenon::fields(field("schema", &Validation::schema), field("value", &Validation::value));
};

inline constexpr Service<Validation, void> validate{"host.validate", "Checks a value against a JSON Schema"};

/// Goes up the chain of callers until one answers; `unavailable` if none does. It has a "type".
inline constexpr Service<Json, Json> ask{"host.ask", "Puts a question to whoever started the call"};

/// The reason of an error: the host is ending, and the module has been shut down or will not boot.
inline constexpr std::string_view shutting_down = "shutting_down";

/// The reason of an error: a handler went on after its cancellation, so its worker was stopped.
inline constexpr std::string_view ignored_cancellation = "ignored_cancellation";

struct Approval {
  std::string reason;
  std::optional<Json> details;
  bool even_if_typed = false;
  static constexpr auto fields = tenon::fields(
      field("reason", &Approval::reason, "What is about to happen"),
      field("details", &Approval::details, "For whoever is asked: preview, risk, defaultAnswer"),
      field("evenIfTyped", &Approval::even_if_typed,
            "Ask also where a person typed the call, since they did not see this part of it"));
};

/// The question is {"type": "approval", "kind", "name", "module", "input", "reason", "details"}, and its
/// answer {"approved", "reason"}. A no is `forbidden`; nobody to ask is `approval_required`.
inline constexpr Service<Approval, void> approve{"host.approve", "Asks for an approval within a handler"};

struct Approved {
  bool for_project = false;
  static constexpr auto fields = tenon::fields(field("project", &Approved::for_project));
};

/// The same, with one more answer to choose: always, for this project. The caller must keep such a yes
/// itself.
inline constexpr Service<Approval, Approved> approve_for_project{
    "host.approveForProject", "Asks for an approval that may hold for the project"};

struct Masked {
  std::string value;
  static constexpr auto fields = tenon::fields(field("value", &Masked::value));
};

/// From now on it reads `[hidden]` in the results, events and errors of tools and verbs, and in the log. A
/// value of fewer than 8 bytes is left alone. A confined module cannot call it.
inline constexpr Service<Masked, void> mask{"host.mask", "Keeps a secret's value out of all that is shown"};

struct CommandLine {
  std::vector<std::string> words;
  bool colour = false;
  static constexpr auto fields = tenon::fields(field("words", &CommandLine::words, "What follows `tenon`"),
                                               field("colour", &CommandLine::colour));
};

/// Help, flags, errors and output are those of the terminal, but the only global flag is --json. Output
/// comes as "stdout" and "stderr" events, stdin is the streamed input, and the reply's status is the exit
/// status. The host reads no file for it. It asks the direct caller, who must answer these itself:
///   {"type": "readFile", "path"}             for --input @FILE; the answer's bytes are the content
///   {"type": "resolvePath", "path", "write"} for each path argument; the answer is {"path"}
inline constexpr Service<CommandLine, void> command{"host.command", "Runs a command line as the caller"};

struct VerbInput {
  Json schema;
  Json input;
  bool write = false;
  std::optional<std::string> verb;
  static constexpr auto fields =
      tenon::fields(field("schema", &VerbInput::schema).defaulted(), field("input", &VerbInput::input),
                    field("write", &VerbInput::write, "The verb is not read-only"),
                    field("verb", &VerbInput::verb, "Its name, in place of `schema` and `write`"));
};

/// A verb trusts its path arguments. This gives the input with each one replaced by the direct caller's
/// answer to the question "resolvePath", as host.command does.
inline constexpr Service<VerbInput, Json> resolve_paths{"host.resolvePaths",
                                                        "Puts a verb's path arguments to the caller's rules"};

}  // namespace tenon::host
