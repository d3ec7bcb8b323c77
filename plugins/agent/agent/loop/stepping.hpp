// One step of the model, within its context.
#pragma once

#include "loop/run.hpp"

namespace tenon::agent {

class Stepper {
 public:
  explicit Stepper(Run& run) : run_(run) {}

  /// Records the model's next message. Near the end of the context, the history is summarised first.
  Next step();
  /// For when the system prompt or the tools have changed.
  void forget_prompt() { prompt_.clear(); }

  /// False where nothing is left to gain.
  Result<bool> compact();

 private:
  Result<model::Answer> ask(std::string_view prompt, bool aloud);
  const std::string& current_prompt();
  /// False where nothing is left to gain.

  Run& run_;
  std::size_t preamble_bytes_ = 0;
  std::string prompt_;
};

}  // namespace tenon::agent
