// The worker's end of the link: it stands in for the host towards one instance of a library.
#pragma once

#include <atomic>
#include <optional>
#include <stop_token>
#include <unordered_map>

#include "worker/guest/limits.hpp"
#include "worker/peer.hpp"

namespace tenon::runtime {

class Guest final : public Peer {
 public:
  explicit Guest(FinishedCalls& finished);

  /// Serves until the host is gone.
  [[noreturn]] void run();

  /// A request of the module's. It does not return if the host is gone.
  void request(const Packet& packet, Received& reply);
  void finish(tenon_call id, tenon_status status, const tenon_payload* outcome);
  bool cancelled(tenon_call id);
  void watch_cancellation(tenon_call id, void (*notify)(void*), void* context);

 private:
  using Watch = std::stop_callback<std::function<void()>>;

  /// A call that is not finished. Asking whether it should stop does not leave the process.
  struct Open {
    bool cancelled = false;
    std::stop_source stop{std::nostopstate};
    std::unique_ptr<Watch> watch;
  };

  bool serve(const Packet& request, Answer& answer) override;
  void on_notice(const Notice& notice) override;
  void on_break(std::string_view cause) override;

  void load(const std::string& path, Answer& answer);
  /// `text` is WorkerPlan::programs.
  void take_programs(std::string_view text);
  void invoke(const Packet& request, Answer& answer);
  void destroy();
  void send_kept_outcome(tenon_call id);

  FinishedCalls& finished_;
  tenon_host host_;
  const tenon_module* table_ = nullptr;
  void* instance_ = nullptr;

  std::mutex mutex_;
  std::unordered_map<tenon_call, Open> open_;
  /// Where a handler has finished its call and not yet returned. The outcome then goes with the reply.
  std::vector<std::pair<tenon_call, Answer*>> kept_;
  /// A cancellation can overtake its call.
  std::array<tenon_call, 256> early_{};
  std::size_t next_early_ = 0;
  int notifying_ = 0;
  std::condition_variable notified_;
};

}  // namespace tenon::runtime
