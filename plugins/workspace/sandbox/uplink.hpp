// A sandbox's way out, through the broker. It costs next to nothing until a command first connects.
#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "job.hpp"
#include "tenon/contracts/network.hpp"
#include "tenon/support/process.hpp"
#include "view/registries.hpp"

namespace tenon::sandbox {

/// In the run context of a command's verbs: the name of its sandbox's uplink.
inline constexpr std::string_view uplink_key = "uplink";

/// What a program that is not the agent's may reach.
struct Reach {
  std::string name;
  std::vector<std::string> hosts;
  network::SecretHosts secrets;
  bool registries = false;
};

class Uplink {
 public:
  /// `inner` gets the supervisor's end. With `uses_secrets`, the sandbox gets their stand-ins.
  static Result<std::shared_ptr<Uplink>> make(const Instance& instance, bool uses_secrets,
                                              std::optional<Reach> reach, Descriptor& inner);

  const std::string& name() const { return name_; }
  /// What leads the sandbox's programs to the broker, and to the user's registries.
  const Furnishings& furnishings() const { return furnishings_; }
  /// Of this machine, which the sandbox has at the same address.
  const std::vector<std::uint16_t>& ports() const { return ports_; }

  /// attend() is due when either is readable.
  std::array<pollfd, 2> watched() const;
  /// Each of these gives the broker's notices to the job. attend() also puts its questions to a person,
  /// between two calls of `pause`, and says whether a host was refused for the first time.
  void begin(const Call& call, const Job& job);
  Result<bool> attend(const Call& call, const Job& job, const std::function<void(bool paused)>& pause);
  void end(const Call& call, const Job& job);

  /// Any thread. Gives the port on this machine.
  Result<std::uint16_t> publish(const Link& link, std::uint16_t port);

 private:
  Result<network::Attached> attach(const Link& link);
  /// Attaches if a connection waits.
  void look(const Link& link, const Job& job);
  Result<network::News> consult(const Call& call, const Job& job, network::Consulting given) const;

  std::string name_ = random_token();
  Furnishings furnishings_;
  std::vector<network::Registry> registries_;
  std::vector<std::uint16_t> ports_;
  bool uses_secrets_ = false;
  std::optional<Reach> reach_;
  Descriptor link_;
  Wakeup alarm_;
  std::mutex attaching_;
  std::atomic<bool> attached_ = false;
  bool closed_ = false;
  std::set<std::string> refused_;
};

/// For the verbs that a command calls.
class Uplinks {
 public:
  void add(const std::shared_ptr<Uplink>& uplink);
  std::shared_ptr<Uplink> named(std::string_view name);

 private:
  std::mutex mutex_;
  std::vector<std::weak_ptr<Uplink>> all_;
};

}  // namespace tenon::sandbox
