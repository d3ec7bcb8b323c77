// sandbox.run: one command in a fresh sandbox, for other modules.
#include "capture.hpp"
#include "contributions.hpp"
#include "execution.hpp"
#include "tenon/contracts/sandbox.hpp"
#include "view/paths.hpp"

namespace tenon::sandbox {
namespace {

constexpr std::uint32_t default_output_limit = 16U << 20;

Result<> check_command(const Command& command) {
  if (command.arguments.empty() == command.command.empty()) {
    return fail(Code::validation, "sandbox.run takes either arguments or a command", "Give exactly one of them.");
  }
  TENON_CHECK(check_text(command.command, "the command"));
  TENON_CHECK(check_text(command.folder, "the folder"));
  for (const auto& argument : command.arguments) TENON_CHECK(check_text(argument, "an argument"));
  for (const auto& [name, value] : command.environment) {
    TENON_CHECK(check_text(name + value, "a variable"));
    if (name.empty() || contains(name, "=")) {
      return fail(Code::validation, concat('\'', name, "' is no name for a variable"), "Use a name without '='.");
    }
  }
  return {};
}

Result<Ending> run_for_module(const Command& command, Call& call) {
  TENON_CHECK(check_command(command));
  const Settings& settings = call.state<Settings>();
  TENON_TRY(input, memory_file(call.bytes()));
  Blueprint blueprint{.folder = normal_path(command.folder, call.instance().root().native()),
                      .environment = command.environment,
                      .input = std::move(input),
                      .merge_output = command.merge_output,
                      .verb_writes = command.verb_writes};
  Job job{command.arguments, command.command, command.timeout_ms.value_or(settings.timeout_ms()), as_agent()};
  Notes notes(call, job, blueprint.folder);
  const Capture capture(job, notes, settings, command.output_limit.value_or(default_output_limit));
  TENON_TRY(exit, run_once(call, std::move(blueprint), job, notes));
  std::string output = capture.out.text();
  Ending ending{exit.status, exit.timed_out, capture.truncated(), output.size(), notes.take()};
  call.attach(std::move(output) + capture.err.text());
  return ending;
}

}  // namespace

void add_run_service(Module& module) {
  module.service(run_service, run_for_module);
}

}  // namespace tenon::sandbox
