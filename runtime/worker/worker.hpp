// One worker, from its start to its end. worker.cpp has what the host asks of it, and worker_requests.cpp
// what it asks of the host. Nothing that it sends is trusted.
#pragma once

#include <map>

#include "worker/worker_process.hpp"

namespace tenon::runtime {

class Worker final : public Peer {
 public:
  /// Starts the process, which has no library yet. `host` must last until wait_until_gone() returns.
  static Result<std::shared_ptr<Worker>> start(const WorkerPlan& plan, const tenon_host* host);
  Worker(const WorkerPlan& plan, const tenon_host* host, Descriptor control, WorkerProcess process);

  /// Each gives the JSON text that the library answers with. After an error the worker ends.
  Result<std::string> load(const WorkerPlan& plan);
  Result<std::string> create(std::string_view setup);

  /// False if the worker never got the call, which is then still open.
  bool invoke(tenon_call id, const tenon_request& request);
  void fail_call(tenon_call id, const Error& error);

  bool alive() const { return !stopping_; }
  /// Whether a handler has ever returned.
  bool has_served() const { return served_; }
  /// Whether the call can reach one of this worker's handles.
  bool has_handle_for(tenon_call id);

  /// Shuts it down once it has no call and no handle left.
  void retire();
  void shut_down();
  /// Ends it without a word to the module.
  void stop(std::optional<Error> cause = std::nullopt);
  /// Waits for its end, and gives the reason with the module's name.
  Error cause_of_end();
  bool wait_until_gone(std::chrono::milliseconds most) { return wait_for_threads(most); }

 private:
  class Watchdog;
  struct Nested;
  struct Lent;

  /// A call is known until it is finished and its handler has returned.
  struct Open {
    Worker* worker = nullptr;
    tenon_call id = 0;
    bool finished = false;
    bool returned = false;
    /// Requests and nested calls that the host has not answered yet.
    int waiting = 0;
    /// Counts its signs of life.
    std::uint64_t heard = 0;
    /// For how long it has been cancelled, since its handler returned.
    std::chrono::seconds ignored{};
  };

  Result<std::string> boot_step(const Packet& request, const char* step);
  /// ask(), for what must end within the limit on silence.
  Asked ask_in_time(const Packet& request, Received& reply, tenon_call call = 0);
  bool enrol(tenon_call id);
  void note(tenon_call id, int more_waiting, bool sign_of_life);
  void stop_if_deaf();
  void settle(tenon_call id, bool Open::* what);
  void leave_if_idle(std::unique_lock<std::mutex>& lock);
  void watch();

  bool serve(const Packet& request, Answer& answer) override;
  bool serve_call(const Packet& request, Answer& answer);
  void start_nested(const Packet& request);
  tenon_handle lend(const Packet& request);
  std::uint64_t find_lent(const Packet& request);
  void on_notice(const Notice& /*notice*/) override {}
  void on_break(std::string_view cause) override;
  std::shared_ptr<Worker> self() { return std::static_pointer_cast<Worker>(shared_from_this()); }

  const std::string name_;
  const std::chrono::seconds silence_;
  const std::shared_ptr<Descriptor> in_use_;
  const tenon_host* host_;
  WorkerProcess process_;
  Wakeup stopped_;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> served_ = false;
  std::atomic<bool> destroyed_ = false;

  std::mutex mutex_;
  std::condition_variable ended_;
  std::map<tenon_call, Open> calls_;
  std::map<tenon_handle, std::uint64_t> handles_;
  /// The module's own calls, which no parent would cancel.
  std::set<tenon_call> own_calls_;
  bool retiring_ = false;
  bool closed_ = false;
  /// Its message goes on from "module 'NAME' ".
  std::optional<Error> cause_;
  std::optional<Error> diagnosis_;
  bool over_ = false;
};

}  // namespace tenon::runtime
