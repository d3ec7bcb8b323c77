// The `sandbox` module: runs a program confined, under the path rules of the caller's workspace session.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/link.hpp"

namespace tenon::sandbox {

/// Either `arguments` or `command`.
struct Command {
  std::vector<std::string> arguments;
  std::string command;
  std::string folder;
  std::map<std::string, std::string> environment;
  std::optional<std::uint32_t> timeout_ms;
  std::optional<std::uint32_t> output_bytes;
  bool merge_output = false;
  bool alone = false;
  bool verb_writes = false;
  std::vector<std::string> readable;
  std::vector<std::string> writable;
  bool sees_secrets = false;

  static constexpr auto fields = tenon::fields(
      field("arguments", &Command::arguments, "A program, looked up on the sandbox's PATH, and its arguments")
          .defaulted(),
      field("command", &Command::command, "A command line for bash").defaulted(),
      field("folder", &Command::folder, "Absolute, or relative to the project root, which is the default")
          .defaulted(),
      field("environment", &Command::environment, "Variables to set over the sandbox's own").defaulted(),
      field("timeoutMs", &Command::timeout_ms, "By default the setting sandbox.timeoutSeconds").at_least(1),
      field("outputBytes", &Command::output_bytes,
            "Bytes kept of each stream, half from its start and half from its end; 16 MiB by default"),
      field("mergeOutput", &Command::merge_output, "Sends stderr to stdout, in the order written"),
      field("alone", &Command::alone,
            "The program can start no other, and gets a bare environment whose PATH no agent can write"),
      field(
          "seesSecrets", &Command::sees_secrets,
          "Nothing is masked, so the caller must keep secrets out of what it passes on. It implies `alone`"),
      field("verbWrites", &Command::verb_writes, "Leaves .git writable. It implies `alone`"),
      field("readable", &Command::readable,
            "Absolute paths outside the workspace that it may read too. Never let an agent choose them")
          .defaulted(),
      field("writable", &Command::writable, "The same, for writing").defaulted());
};

struct Ending {
  int status = 0;
  bool timed_out = false;
  bool truncated = false;
  std::uint64_t stdout_size = 0;
  std::vector<std::string> notes;

  static constexpr auto fields = tenon::fields(
      field("status", &Ending::status,
            "As in a shell: 124 after a timeout, 127 for a missing program, 128 + N after signal N"),
      field("timedOut", &Ending::timed_out), field("truncated", &Ending::truncated, "Output was left out"),
      field("stdoutSize", &Ending::stdout_size, "Where in the reply's bytes stdout ends and stderr begins"),
      field("notes", &Ending::notes, "Hints for refused writes, and limits that were hit"));
};

/// The request's bytes are stdin. A command that fails or times out is a result, not an error. Each call
/// has a sandbox of its own, which ends with the program, and shares /tmp with its workspace session.
inline constexpr Service<Command, Ending> run_service{"sandbox.run", "Runs one command in a fresh sandbox"};

struct Outcome : Ending {
  std::string out;
  std::string err;
};

/// Calls `sandbox.run`: `sandbox::run(call, {.arguments = {"git", "status"}})`.
inline Result<Outcome> run(const Link& link, const Command& command, std::string_view input = {},
                           CallOptions options = {}) {
  TENON_TRY(reply, link.call({.kind = "service",
                              .name = std::string(run_service.name),
                              .input = encode(command),
                              .bytes = input,
                              .options = std::move(options)}));
  TENON_TRY(ending, decode<Ending>(std::move(reply.json)));
  const auto middle = std::min<std::size_t>(ending.stdout_size, reply.bytes.size());
  std::string err = reply.bytes.substr(middle);
  reply.bytes.resize(middle);
  return Outcome{std::move(ending), std::move(reply.bytes), std::move(err)};
}

}  // namespace tenon::sandbox
