// A worker's processes, as the host sees them: starting, their output, and why they ended.
#pragma once

#include "tenon/support/process.hpp"
#include "worker/peer.hpp"
#include "worker/plan.hpp"

namespace tenon::runtime {

class WorkerProcess {
 public:
  /// `control` and `channel` are the worker's ends.
  static Result<WorkerProcess> start(const WorkerPlan& plan, int control, int channel);

  /// Readable once the worker has ended.
  int lifeline() const { return lifeline_.get(); }
  /// Asks the supervisor to end it. Any thread may.
  void stop() const;
  /// Fails unless the supervisor was there to do that.
  Result<> stop_and_confirm();

  /// What the module prints.
  int output() const { return output_.get(); }
  /// Copies what is waiting to stderr. Any thread may.
  void relay_output();

  /// Waits for the supervisor's word. The message goes on from "module 'NAME' ".
  Error ending();
  /// Whether bubblewrap failed before anything ran.
  std::optional<Error> diagnosis() const;
  void reap();

 private:
  std::string last_output() const;

  std::string prefix_;
  Process process_;
  Descriptor lifeline_;
  Descriptor output_;
  std::unique_ptr<std::mutex> relaying_ = std::make_unique<std::mutex>();
  std::string last_output_;
};

}  // namespace tenon::runtime
