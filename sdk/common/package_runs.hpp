// How `tenon-scripts` has a package manager run. That is a module of its own, so that a script's start does
// not boot the sandbox.
#pragma once

#include "tenon/contracts/apart.hpp"

namespace tenon::scripts {

struct PackageRun {
  std::vector<std::string> arguments;
  std::string folder;
  std::vector<std::string> readable;
  static constexpr auto fields = tenon::fields(
      field("arguments", &PackageRun::arguments, "They must let no code of a package or a module run"),
      field("folder", &PackageRun::folder, "Where it starts and may write. It has a subfolder scratch"),
      field("readable", &PackageRun::readable));
};

inline constexpr Service<PackageRun, void> package_run{"tenon-packages.run",
                                                       "Runs pip or npm in the sandbox"};

/// Runs a package manager that has no secret and no project, and may reach the registries. Those may send it
/// on to any public host. For a module that requires `sandbox`.
inline Result<> install_apart(const Link& link, sandbox::Apart program) {
  constexpr std::size_t most_lines = 6;
  program.registries = true;
  program.timeout_ms = 20 * 60 * 1000;
  std::string refusals;
  Request request{.kind = "service", .name = std::string(sandbox::run_apart.name), .input = encode(program)};
  request.on_event = [&](const Json& event, std::string_view /*bytes*/) {
    refusals += concat('\n', text_of(event, "message"));
  };
  request.on_question = [](const Json& question) -> std::optional<Result<Reply>> {
    return Reply{text_of(question, "type") == sandbox::host_needed};
  };
  TENON_TRY(reply, link.call(std::move(request)));
  TENON_TRY(ending, decode<sandbox::Departure>(std::move(reply.json)));
  if (ending.status == 0 && !ending.timed_out) return {};
  const std::string output = concat(ending.out, '\n', ending.err, refusals);
  auto lines = split(output, '\n');
  std::erase_if(lines, [](std::string_view line) {
    return trim(line).empty() || contains(line, "complete log of this run");
  });
  return fail(Code::unavailable, join(std::span(lines).last(std::min(most_lines, lines.size())), "\n"),
              "Check the names and versions of the packages, and that your registry can be reached.");
}

}  // namespace tenon::scripts
