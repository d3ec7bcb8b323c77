#include "catalog.hpp"
#include "runs.hpp"
#include "tenon/contracts/doctor.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::programs {
namespace {

struct Listed {
  std::string name;
  std::string module;
  std::string description;
  std::optional<std::string> problem;
  static constexpr auto fields =
      tenon::fields(field("name", &Listed::name), field("module", &Listed::module),
                    field("description", &Listed::description), field("problem", &Listed::problem));
};

struct RunName {
  std::string id;
  static constexpr auto fields = tenon::fields(field("id", &RunName::id, "The run").positional());
};

struct ResumeInput : RunName {
  bool repeat = false;
  static constexpr auto fields = std::tuple_cat(
      RunName::fields,
      tenon::fields(field("repeat", &ResumeInput::repeat, "Also an action that is to run once")));
};

struct AnswerInput : RunName {
  std::string text;
  std::optional<std::string> action;
  static constexpr auto fields = std::tuple_cat(
      RunName::fields,
      tenon::fields(field("text", &AnswerInput::text, "The answer").positional().not_empty(),
                    field("action", &AnswerInput::action, "Such as STEP.1, where several have a question")));
};

struct RunsInput {
  std::uint32_t limit = 50;
  static constexpr auto fields = tenon::fields(field("limit", &RunsInput::limit).at_least(1).defaulted());
};

Result<std::vector<Listed>> list_programs(const Nothing& /*input*/, Call& call) {
  TENON_TRY(declared, call.use(host::contributions, {std::string(program_kind)}));
  Names known(call);
  std::vector<Listed> listed;
  for (const Json& it : declared) {
    listed.push_back({std::string(text_of(it, "name")), std::string(text_of(it, "module")),
                      std::string(text_of(it, "description"))});
    if (const auto program = read_program(it, call, known); !program)
      listed.back().problem = program.error().message;
  }
  return listed;
}

Result<std::vector<doctor::Finding>> examine_programs(const Nothing& input, Call& call) {
  TENON_TRY(listed, list_programs(input, call));
  std::vector<doctor::Finding> findings;
  for (const Listed& it : listed) {
    if (it.problem) findings.push_back({doctor::Health::failed, *it.problem, "Correct it in that module."});
  }
  return findings;
}

Result<Json> show_run(const RunName& name, Call& call) {
  TENON_TRY(stored, find_run(call, name.id));
  TENON_TRY(checkpoints, read_checkpoints(call, name.id));
  Json shown = encode(stored.outcome);
  shown.update({{"input", stored.setup.input}, {"actions", encode(checkpoints)}});
  return shown;
}

Result<Outcome> with_status(Result<Outcome> outcome, Call& call) {
  if (outcome && outcome->status != Status::completed) call.set_status(1);
  return outcome;
}

std::string outcome_text(const Outcome& it) {
  if (it.status != Status::completed)
    return printable(concat("Run ", it.id, " is ", name_of(it.status), ": ", it.reason.value_or(""),
                            "\nhint: ", it.hint.value_or(""), '\n'));
  const Json output = it.output.value_or(Json());
  const std::string text = printable(output.is_string() ? output.get<std::string>() : dump(output, 2));
  return text.ends_with('\n') ? text : text + '\n';
}

}  // namespace

void add_verbs(Module& module) {
  module.verb("program list", "List the programs", list_programs).read_only();
  module.contribute("doctorCheck", "programs", examine_programs);
  module
      .verb("program run", "Run a program",
            [](const Start& wanted, Call& call) {
              return with_status(start_program(wanted, db::nanoid(12), call), call);
            })
      .render(outcome_text);
  module
      .verb("program resume", "Go on with a run where it stopped",
            [](const ResumeInput& input, Call& call) {
              return with_status(resume_program(input.id, {.repeats = input.repeat}, call), call);
            })
      .render(outcome_text);
  module
      .verb("program approve", "Allow what a parked run waits for, and go on with it",
            [](const RunName& name, Call& call) {
              return with_status(resume_program(name.id, {.approves = true}, call), call);
            })
      .render(outcome_text);
  module
      .verb("program answer", "Answer a parked run's question, and go on with it",
            [](const AnswerInput& input, Call& call) {
              return with_status(
                  resume_program(input.id, {.answer = input.text, .action = input.action}, call), call);
            })
      .render(outcome_text);
  module
      .verb("program runs", "List this project's runs of programs, newest first",
            [](const RunsInput& input, Call& call) { return list_runs(call, input.limit); })
      .read_only();
  module.verb("program show", "Show a run, with each action's output and question", show_run)
      .read_only()
      .render([](const Json& shown) { return printable(dump(shown, 2)) + '\n'; });
}

}  // namespace tenon::programs
