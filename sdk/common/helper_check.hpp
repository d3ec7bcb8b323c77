// For a `doctorCheck`: whether a program that a module needs can run.
#pragma once

#include "tenon/contracts/doctor.hpp"
#include "tenon/support/process.hpp"

namespace tenon::doctor {

struct Trial {
  /// Such as "the reader of HTML".
  std::string_view what;
  Launch launch;
  std::string_view input{};
  /// A part of what it must print.
  std::string_view answer{};
  std::string_view hint = "Install Tenon again, with the libraries that it needs.";
};

inline Finding try_helper(const Trial& trial) {
  const auto ran = run_process(trial.launch, {.input = trial.input, .timeout = std::chrono::seconds(20)});
  if (ran && contains(ran->out + ran->err, trial.answer)) return {Health::ok, concat(trial.what, " runs")};
  const std::string cause = !ran ? ran.error().message
                            : ran->err.empty()
                                ? concat(trial.launch.arguments[0], " ended with status ", ran->status)
                                : std::string(trim(ran->err));
  return {Health::failed, concat(trial.what, " does not run: ", cause), std::string(trial.hint)};
}

}  // namespace tenon::doctor
