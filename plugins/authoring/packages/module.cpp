// Runs a package manager in the sandbox, and lets it reach the registries through the broker.
#include "common/package_runs.hpp"
#include "tenon/contracts/sandbox.hpp"
#include "tenon/tenon.hpp"

namespace tenon::scripts {
namespace {

/// Only the user's own package manager chooses its hosts, so nobody is asked. `deny` and the audit still
/// hold.
std::optional<Result<Reply>> allow_hosts(const Json& question) {
  const bool is_for_a_host = text_of(member(question, "details"), "setting") == "permissions.network.allow";
  return Reply{Json{{"approved", is_for_a_host}}};
}

std::string last_lines(std::string_view output) {
  constexpr std::size_t most = 6;
  auto lines = split(trim(output), '\n');
  std::erase_if(lines, [](std::string_view line) {
    return trim(line).empty() || contains(line, "complete log of this run");
  });
  return join(std::span(lines).last(std::min(most, lines.size())), "\n");
}

Result<> run_package_manager(PackageRun run, Call& call) {
  constexpr std::uint32_t time_limit_ms = 20 * 60 * 1000;
  // The sandbox's own /tmp is an agent's too.
  const sandbox::Command command{.arguments = std::move(run.arguments),
                                 .folder = run.folder,
                                 .environment = {{"TMPDIR", run.folder + "/scratch"}},
                                 .timeout_ms = time_limit_ms,
                                 .output_bytes = 64 << 10,
                                 .merge_output = true,
                                 .readable = std::move(run.readable),
                                 .writable = {run.folder}};
  Request request{
      .kind = "service", .name = std::string(sandbox::run_service.name), .input = encode(command)};
  request.on_question = allow_hosts;
  TENON_TRY(reply, call.call(std::move(request)));
  TENON_TRY(ending, decode<sandbox::Ending>(reply.json));
  if (ending.status == 0) return {};
  return fail(Code::unavailable, last_lines(as_utf8(reply.bytes) + '\n' + join(ending.notes, "")),
              "Check the names and versions of the dependencies, and that your registry can be reached.");
}

}  // namespace
}  // namespace tenon::scripts

TENON_MODULE(module) {
  module.service(tenon::scripts::package_run, tenon::scripts::run_package_manager);
}
