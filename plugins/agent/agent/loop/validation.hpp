// Runs the project's checks before a run's first change and after its last, and has the model repair.
#pragma once

#include "loop/run.hpp"
#include "tenon/module.hpp"

namespace tenon::agent {

bool validates(const Task& task, const Settings& settings);

/// While it lives, the run's checks are run just before its workspace session first changes one of the user's
/// files. The session must have been opened with `announce`.
class BaselineWatch {
 public:
  explicit BaselineWatch(Run& run);
  BaselineWatch(const BaselineWatch&) = delete;
  BaselineWatch& operator=(const BaselineWatch&) = delete;
  ~BaselineWatch();

 private:
  Run& run_;
};

void add_baseline(Module& module);

/// For a model that says it is done. To go on means that it has been told what to repair.
Next validate_changes(Run& run);

}  // namespace tenon::agent
