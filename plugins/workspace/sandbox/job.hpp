// One command for a sandbox.
#pragma once

#include <functional>

#include "tenon/contracts/workspace.hpp"

namespace tenon::sandbox {

enum class Stream : std::uint8_t { out, err };

struct Job {
  /// A program and its arguments. Without any, bash runs `command`, which otherwise only names it in
  /// questions.
  std::vector<std::string> arguments;
  std::string command;
  /// 0 for none.
  std::uint32_t timeout_ms = 0;
  /// For the calls that are made on behalf of the command.
  CallOptions options;
  /// Returns false to stop the command.
  std::function<bool(Stream, std::string_view)> on_output;
  /// For what the broker has refused, or could not reach.
  std::function<void(std::string_view message, std::string_view hint)> on_notice = [](auto, auto) {};
  /// Its caller hears of a refused host only at its end, and a program may retry for minutes. So it is
  /// stopped soon after the first refusal of each host.
  bool stops_at_refusal = false;
  bool serves_verbs = true;
  /// Its first change to the user's files waits for `ask`. So may one of a process that runs beside it.
  bool asks = false;
  std::function<Result<>(const workspace::Held&)> ask;
  /// Decides on a new host, in place of an approval.
  std::function<bool(const std::string& host)> may_reach;
};

}  // namespace tenon::sandbox
