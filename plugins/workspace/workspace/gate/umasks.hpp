// The umasks of the threads that make files. Only /proc tells them, and to read that takes a tenth of the
// time of making a file.
#pragma once

#include <unordered_map>

#include "gate/requester.hpp"
#include "tenon/support/process.hpp"

namespace tenon::workspace {

class Umasks {
 public:
  /// For each call that comes to the gate. Threads share their mask, so one change outdates all.
  void note(pid_t thread, const SystemCall& call) {
    changing_.erase(thread);
    if (call.act != Act::set_umask) return;
    known_.clear();
    changing_[thread] = call.values[0] & 0777;
  }

  mode_t of(const Requester& requester) {
    if (expiry_.passed()) {
      known_.clear();
      expiry_ = Deadline(lifetime);
    }
    if (const auto known = known_.find(requester.thread()); known != known_.end()) return known->second;
    std::erase_if(changing_, [](const auto& it) {
      return Requester(it.first, -1, nullptr).umask().value_or(it.second) == it.second;
    });
    const mode_t mask = requester.umask().value_or(077);
    if (changing_.empty()) known_[requester.thread()] = mask;
    return mask;
  }

 private:
  /// Too short for a thread's number to come round again.
  static constexpr std::chrono::milliseconds lifetime{50};

  std::unordered_map<pid_t, mode_t> known_;
  /// The masks that the kernel may not have set yet.
  std::unordered_map<pid_t, mode_t> changing_;
  Deadline expiry_{lifetime};
};

}  // namespace tenon::workspace
