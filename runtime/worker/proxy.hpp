// Stands for a module's instance in the host, while workers come and go behind it.
#pragma once

#include "worker/worker.hpp"

namespace tenon::runtime {

/// Safe to use from any thread.
class Proxy {
 public:
  /// One build of the module.
  struct Recipe {
    WorkerPlan plan;
    std::string setup;
    /// Runs before each start, and then on what the library describes.
    std::function<Result<>()> may_start;
    std::function<Result<>(const std::string& description)> may_create;
    /// Runs before each call, if it is set.
    std::function<Result<>(tenon_call)> before_call{};
  };

  /// Its instance is a Proxy.
  static const tenon_module& table();

  explicit Proxy(const tenon_host* host) : host_(host) {}

  /// Starts a worker, and gives `accept` the result of its init. If that passes, it gets all further calls,
  /// and the one before it ends when it is idle. After an error nothing has changed.
  Result<> adopt(Recipe recipe, const std::function<Result<>(const std::string& answer)>& accept);
  /// Ends the worker once it is idle.
  void retire();

 private:
  struct Started {
    std::shared_ptr<Worker> worker;
    std::string answer;
  };

  void invoke(tenon_call id, const tenon_request& request);
  void destroy();
  Result<Started> start(const Recipe& recipe);
  /// With mutex_ held. Returns the one that was first.
  std::shared_ptr<Worker> put_first(const std::shared_ptr<Worker>& worker);
  std::shared_ptr<Worker> worker_for(tenon_call id);
  Result<> announce(tenon_call id);
  Result<> restart(tenon_call id);

  const tenon_host* host_;

  /// Held while a worker starts. It guards the next four.
  std::mutex starting_;
  Recipe recipe_;
  int failures_ = 0;
  bool restart_failed_ = false;
  std::chrono::steady_clock::time_point last_start_;

  std::mutex mutex_;
  std::atomic<bool> closing_ = false;
  std::function<Result<>(tenon_call)> before_call_;
  std::shared_ptr<Worker> booting_;
  std::shared_ptr<Worker> current_;
  /// Those that are not known to be gone.
  std::vector<std::shared_ptr<Worker>> others_;
};

}  // namespace tenon::runtime
