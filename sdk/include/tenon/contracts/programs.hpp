// The `programs` module: fixed sequences of calls that survive a kill.
//
//   programs::declare(module, {.name = "triage", .steps = {{.name = "read", .actions = {{.tool =
//   "read_file"}}}}});
#pragma once

#include "tenon/module.hpp"

namespace tenon::programs {

/// A contribution of this kind is plain data: a Program.
inline constexpr std::string_view program_kind = "program";

/// Beneath an action that is a tool or a verb, the run context has this member, which is true.
inline constexpr const char* context_key = "program";

/// By a path such as steps.count.value: what must be there, or as an object a JSON Schema that it must pass.
using Condition = std::map<std::string, Json>;

/// It has one of tool, verb, ask and task.
struct Action {
  std::optional<std::string> tool;
  std::optional<std::string> verb;
  std::optional<std::string> ask;
  std::optional<std::string> task;
  std::optional<Json> input;
  std::optional<Json> piped;
  Condition when;
  std::uint32_t retries = 0;
  double backoff_seconds = 1;
  std::optional<double> timeout_seconds;
  bool may_fail = false;
  bool once = false;
  std::optional<std::string> approval;
  std::optional<std::string> agent;
  std::optional<std::string> model;
  std::optional<Json> output_schema;

  static constexpr auto fields = tenon::fields(
      field("tool", &Action::tool), field("verb", &Action::verb),
      field("ask", &Action::ask, "A question for a model"),
      field("task", &Action::task, "A task for an agent"),
      field("input", &Action::input, "With {{PATH}} for values. By default the output before"),
      field("stdin", &Action::piped, "For a verb, in the same way"), field("when", &Action::when).defaulted(),
      field("retries", &Action::retries).at_most(100).defaulted(),
      field("backoffSeconds", &Action::backoff_seconds, "Before the first retry. It doubles")
          .range(0, 3600)
          .defaulted(),
      field("timeoutSeconds", &Action::timeout_seconds).range(0.001, 2e6),
      field("mayFail", &Action::may_fail, "Its failure is its output"),
      field("once", &Action::once, "If it was cut short, a resume does not repeat it unasked"),
      field("approval", &Action::approval, "A person must approve this first"),
      field("agent", &Action::agent, "The named agent for `task`"), field("model", &Action::model),
      field("outputSchema", &Action::output_schema,
            "The answer to `ask` or `task` is JSON that passes this"));
};

struct Step {
  std::string name;
  std::vector<Action> actions;
  Condition when;
  bool parallel = false;
  static constexpr auto fields =
      tenon::fields(field("name", &Step::name).pattern("^[A-Za-z][A-Za-z0-9_-]*$"),
                    field("actions", &Step::actions).not_empty(), field("when", &Step::when).defaulted(),
                    field("parallel", &Step::parallel, "It runs beside its parallel neighbours"));
};

struct Program {
  std::string name;
  std::string description;
  std::vector<Step> steps;
  std::optional<Json> input_schema;
  bool offer = false;
  static constexpr auto fields = tenon::fields(
      field("name", &Program::name).pattern("^[a-z][a-z0-9_-]{0,47}$"),
      field("description", &Program::description).defaulted(), field("steps", &Program::steps).not_empty(),
      field("inputSchema", &Program::input_schema),
      field("offer", &Program::offer, "It is the tool program_NAME, if its module requires program-tools"));
};

inline Declaration<> declare(Module& module, const Program& program) {
  return module.data(std::string(program_kind), program.name, encode(program));
}

struct Start {
  std::string name;
  Json value = Json(Json::value_t::object);
  static constexpr auto fields =
      tenon::fields(field("name", &Start::name, "The program").positional(),
                    field("value", &Start::value, "Its input, as JSON").positional().defaulted());
};

enum class Status : std::uint8_t { running, interrupted, parked, failed, completed };
constexpr auto names_of(Status /*any*/) {
  return std::array{"running", "interrupted", "parked", "failed", "completed"};
}
constexpr Status fallback_of(Status /*any*/) {
  return Status::failed;
}

struct Outcome {
  std::string id;
  std::string program;
  Status status = Status::running;
  std::optional<Json> output;
  std::optional<std::string> reason;
  std::optional<std::string> hint;
  static constexpr auto fields = tenon::fields(
      field("id", &Outcome::id), field("program", &Outcome::program), field("status", &Outcome::status),
      field("output", &Outcome::output, "Of the last step"),
      field("reason", &Outcome::reason, "Why it is not completed"), field("hint", &Outcome::hint));
};

/// With the caller's rights. Once the run has an id, every end is a result.
inline constexpr Service<Start, Outcome> run{"programs.run", "Runs a program"};

}  // namespace tenon::programs
