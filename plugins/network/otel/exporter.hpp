// Sends spans in batches, on a thread of its own. Nobody who adds one waits for the collector.
#pragma once

#include <condition_variable>
#include <thread>

#include "configuration.hpp"
#include "span.hpp"

namespace tenon::otel {

class Exporter {
 public:
  Exporter(Link link, const Configuration& configuration);
  Exporter(const Exporter&) = delete;
  Exporter& operator=(const Exporter&) = delete;
  /// Drops what is left, since a host that shuts down makes no more requests.
  ~Exporter();

  void add(std::vector<Span> spans);
  /// Waits until all is sent, for two seconds at most, and not for a collector that is out of reach.
  void flush();

 private:
  struct Fault {
    std::string message;
    bool may_pass = false;
    bool answered = false;
    std::chrono::seconds retry_after{0};
  };

  void work();
  std::optional<Fault> post(std::string_view body);
  void deliver(const std::vector<Span>& batch);
  /// Only the first loss is told.
  void report_loss(std::string_view cause);

  Link link_;
  const Configuration& configuration_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Span> queue_;
  bool urgent_ = false;
  bool sending_ = false;
  bool out_of_reach_ = false;
  std::atomic<bool> closing_ = false;
  std::atomic<bool> warned_ = false;
  std::atomic<tenon_call> request_ = 0;
  std::jthread thread_;
};

}  // namespace tenon::otel
