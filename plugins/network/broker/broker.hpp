// Accepts the connections of every sandbox and worker, and gives each a thread.
#pragma once

#include "client.hpp"
#include "common/thread_pool.hpp"

namespace tenon::network {

class Broker {
 public:
  explicit Broker(Instance& instance);
  Broker(const Broker&) = delete;
  Broker& operator=(const Broker&) = delete;
  ~Broker();

  const HostLists& lists() const { return lists_; }
  Result<Attached> attach(const Attaching& given);
  Result<News> consult(const Consulting& given, const CallInfo& caller);
  Result<std::uint16_t> publish(const Publishing& given);

 private:
  struct Station;

  std::shared_ptr<Station> station_named(const std::string& name);
  void accept_for(const std::shared_ptr<Station>& station);
  void serve(const std::shared_ptr<Station>& station, Descriptor connection, std::uint16_t port);
  void take_message(const std::shared_ptr<Station>& station);
  void accept_waiting(const std::shared_ptr<Station>& station);
  void run(const std::shared_ptr<Station>& station, std::function<void()> connection);

  const Instance& instance_;
  const HostLists lists_;
  std::mutex mutex_;
  std::multimap<std::string, std::shared_ptr<Station>> stations_;
  Wakeup closing_;
  ThreadPool threads_{{}};  // Last, since it waits for all that uses the rest.
};

}  // namespace tenon::network
