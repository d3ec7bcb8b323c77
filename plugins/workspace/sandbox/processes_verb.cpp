// `tenon project processes`: what runs in the background of the lasting shell.
#include "contributions.hpp"
#include "output_text.hpp"
#include "shells.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::sandbox {
namespace {

struct ProcessesInput {
  std::optional<std::int32_t> stop;
  static constexpr auto fields = tenon::fields(
      field("stop", &ProcessesInput::stop, "The id of one to end, with all that it has started").at_least(1));
};

struct Background {
  std::vector<RunningProcess> processes;
  std::string output;
  static constexpr auto fields =
      tenon::fields(field("processes", &Background::processes),
                    field("output", &Background::output, "What they have printed since it was last read"));
};

/// The person at the terminal means the agent's shell, and is outside its session.
Result<std::vector<std::shared_ptr<Shell>>> shells_of_caller(Call& call) {
  const Caller caller = call.info().caller;
  if (caller.audience == Audience::staff && caller.transport == "terminal")
    return call.state<Shells>().all_main();
  TENON_TRY(session, call.use(workspace::session));
  return std::vector{call.state<Shells>().of(session.id, call)};
}

/// While a command runs, the output goes to that.
std::string unread_output(Shell& shell, const Call& call) {
  const auto turn = shell.try_turn();
  if (!turn) return "";
  std::array<std::string, 2> streams;
  shell.read_background({.on_output = [&](Stream stream, std::string_view bytes) {
    streams.at(static_cast<std::size_t>(stream)) += bytes;
    return true;
  }});
  return output_text(call, std::move(streams[0]), std::move(streams[1]), false);
}

Result<Background> tend_background(const ProcessesInput& input, Call& call) {
  TENON_TRY(shells, shells_of_caller(call));
  Background background;
  bool stopped = false;
  for (const auto& shell : shells) {
    const auto tree = shell->processes();
    stopped = stopped || (tree && input.stop && tree->stop(*input.stop));
  }
  if (input.stop && !stopped)
    return fail(Code::not_found, concat("no background process has the id ", *input.stop),
                "List them by giving no id.");
  for (const auto& shell : shells) {
    const auto tree = shell->processes();
    if (!tree) continue;
    std::ranges::move(tree->list(), std::back_inserter(background.processes));
    background.output += unread_output(*shell, call);
  }
  return background;
}

std::string background_text(const Background& background) {
  std::string text = background.processes.empty() ? "Nothing runs in the background.\n" : "";
  for (const auto& [id, parent, command] : background.processes)
    text += concat(id, ' ', command, parent ? concat(" (started by ", *parent, ')') : "", '\n');
  return background.output.empty() ? text : concat(text, "Output:\n", printable(background.output));
}

}  // namespace

void add_processes_verb(Module& module) {
  module
      .action("project processes", "List the shell's background processes with their new output, or stop one",
              tend_background)
      .audience(Audience::all)
      .untrusted()
      .render(background_text)
      .set("rendersForModels", true);
}

}  // namespace tenon::sandbox
