// The `code` module: runs a piece of code apart from the project and the network, on a backend that settings
// choose.
#pragma once

#include "tenon/link.hpp"

namespace tenon::code {

struct Snippet {
  std::string language;
  std::string code;
  std::optional<double> timeout_seconds;
  static constexpr auto fields = tenon::fields(
      field("language", &Snippet::language, "Such as python, javascript or bash").not_empty(),
      field("code", &Snippet::code, "A whole program, which prints its results").not_empty(),
      field("timeoutSeconds", &Snippet::timeout_seconds, "Less than the usual").range(0.001, 86400));
};

struct Ran {
  int status = 0;
  std::string out;
  std::string err;
  bool timed_out = false;
  bool truncated = false;
  std::optional<std::string> note;
  static constexpr auto fields = tenon::fields(
      field("status", &Ran::status, "124 after a timeout, 128 + N after signal N"),
      field("stdout", &Ran::out), field("stderr", &Ran::err), field("timedOut", &Ran::timed_out),
      field("truncated", &Ran::truncated, "Output was left out"),
      field("note", &Ran::note, "A limit that was hit"));
};

/// Code that fails is a result, and not an error. It asks nobody for an approval.
inline constexpr Service<Snippet, Ran> run{"code.run", "Runs a piece of code in isolation"};

struct Execution {
  std::string language;
  std::vector<std::string> command;
  std::string image;
  std::uint32_t timeout_ms = 0;
  std::uint32_t memory_mib = 0;
  std::uint32_t max_processes = 0;
  std::uint32_t output_bytes = 0;
  static constexpr auto fields = tenon::fields(
      field("language", &Execution::language),
      field("command", &Execution::command, "It reads the code on stdin").not_empty(),
      field("image", &Execution::image, "For a container"),
      field("timeoutMs", &Execution::timeout_ms).at_least(1), field("memoryMiB", &Execution::memory_mib),
      field("maxProcesses", &Execution::max_processes),
      field("outputBytes", &Execution::output_bytes, "Kept of each stream"));
};

/// `Result<Ran>(const Execution&, Call&)`, with the code as the call's bytes. It gives the code no network
/// and no file of the user's, keeps to the limits, and leaves nothing behind. The setting code.backend names
/// the one to use.
inline constexpr std::string_view backend_kind = "codeBackend";

inline constexpr int timed_out_status = 124;

}  // namespace tenon::code
