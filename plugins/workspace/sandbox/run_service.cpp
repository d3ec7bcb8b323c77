// sandbox.run: one command in a fresh sandbox, for other modules.
#include "capture.hpp"
#include "contributions.hpp"
#include "execution.hpp"
#include "tenon/contracts/sandbox.hpp"
#include "view/paths.hpp"

namespace tenon::sandbox {
namespace {

constexpr std::uint32_t default_output_bytes = 16U << 20;

Result<> check_command(const Command& command) {
  if (command.arguments.empty() == command.command.empty()) {
    return fail(Code::validation, "sandbox.run takes either arguments or a command",
                "Give exactly one of them.");
  }
  if ((command.alone || command.verb_writes || command.sees_secrets) && command.arguments.empty()) {
    return fail(Code::validation, "bash can start nothing under `alone` or `verbWrites`",
                "Give `arguments`.");
  }
  for (const auto* paths : {&command.readable, &command.writable}) {
    for (const auto& path : *paths) TENON_CHECK(check_text(path, "a path"));
  }
  TENON_CHECK(check_text(command.command, "the command"));
  TENON_CHECK(check_text(command.folder, "the folder"));
  for (const auto& argument : command.arguments) TENON_CHECK(check_text(argument, "an argument"));
  for (const auto& [name, value] : command.environment) {
    TENON_CHECK(check_text(name + value, "a variable"));
    if (name.empty() || contains(name, "=")) {
      return fail(Code::validation, concat('\'', name, "' is no name for a variable"),
                  "Use a name without '='.");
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
                      .alone = command.alone || command.verb_writes || command.sees_secrets,
                      .verb_writes = command.verb_writes,
                      .sees_secrets = command.sees_secrets || command.verb_writes};
  for (const auto& path : command.writable)
    blueprint.extra_mounts.push_back({workspace::MountKind::writable, normal_path(path)});
  for (const auto& path : command.readable)
    blueprint.extra_mounts.push_back({workspace::MountKind::read_only, normal_path(path)});
  Job job{command.arguments, command.command, command.timeout_ms.value_or(settings.timeout_ms()), as_agent()};
  Notes notes(call, job, blueprint.folder);
  const Capture capture(job, notes, settings, command.output_bytes.value_or(default_output_bytes));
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
