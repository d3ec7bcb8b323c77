// The sandbox as a backend of `run_code`: the system and its toolchains, and no workspace, secret or verb.
#include "contributions.hpp"
#include "sandbox.hpp"
#include "tenon/contracts/code.hpp"

namespace tenon::sandbox {
namespace {

Result<code::Ran> run_isolated(const code::Execution& wanted, Call& call) {
  const Settings settings{.memory_mib = wanted.memory_mib,
                          .max_processes = wanted.max_processes,
                          .bubblewrap = call.state<Settings>().bubblewrap};
  TENON_TRY(input, memory_file(call.bytes()));
  TENON_TRY(sandbox,
            Sandbox::start(call.instance(), {.plan = [&] { return empty_workspace(call.instance().root()); },
                                             .folder = "/tmp",
                                             .input = std::move(input),
                                             .isolated = true,
                                             .settings = &settings,
                                             .open_scratch = {"/tmp"}}));
  code::Ran ran;
  Job job{.arguments = wanted.command,
          .command = std::string(call.bytes()),
          .timeout_ms = wanted.timeout_ms,
          .serves_verbs = false};
  job.on_output = [&](Stream stream, std::string_view bytes) {
    std::string& kept = stream == Stream::out ? ran.out : ran.err;
    ran.truncated |= bytes.size() > wanted.output_bytes - kept.size();
    kept += bytes.substr(0, wanted.output_bytes - kept.size());
    return true;
  };
  job.on_notice = [&](std::string_view message, std::string_view hint) {
    ran.note = concat(ran.note.value_or(""), ran.note ? " " : "", message, ". ", hint);
  };
  TENON_TRY(ending, sandbox->execute(call, job));
  TENON_CHECK(call.proceed());
  ran.timed_out = ending.timed_out;
  ran.status = ending.timed_out ? code::timed_out_status : ending.status;
  if (ending.out_of_memory)
    ran.note = concat("It used more than ", wanted.memory_mib, " MiB of memory (code.memoryMiB).");
  if (ending.too_many_tasks)
    ran.note =
        concat("It had more than ", wanted.max_processes, " processes and threads (code.maxProcesses).");
  return ran;
}

}  // namespace

void add_code_backend(Module& module) {
  module.contribute(std::string(code::backend_kind), "bubblewrap", run_isolated);
}

}  // namespace tenon::sandbox
