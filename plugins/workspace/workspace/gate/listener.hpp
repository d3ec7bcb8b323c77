// A seccomp listener: the calls that wait, and their answers.
#pragma once

#include <linux/seccomp.h>

#include <map>
#include <mutex>
#include <optional>

#include "tenon/support/file.hpp"

namespace tenon::workspace {

struct Answer {
  enum class Kind : std::uint8_t {
    /// The call goes on as if there were no gate. Its caller may have changed its arguments by then, so this
    /// is only for a call that the mounts make harmless whatever they say.
    kernel,
    result,
    file,
    later,
  };

  Kind kind = Kind::kernel;
  int error = 0;
  Descriptor file;
  bool close_on_exec = false;

  static Answer failure(int error = errno) { return {Kind::result, error}; }
  /// For what a system call of our own has just returned.
  static Answer like(long returned) { return {Kind::result, returned < 0 ? errno : 0}; }
  /// `file` was opened without blocking, and its caller asked for `flags`.
  static Answer opened(Descriptor file, unsigned flags);
  /// A file with that content, for reading alone.
  static Answer holding(std::string_view content, unsigned flags);
};

/// Any thread may use it.
class Listener {
 public:
  explicit Listener(Descriptor listener);

  int descriptor() const { return listener_.get(); }
  /// Nothing if its caller has given up.
  std::optional<seccomp_notif> receive() const;
  /// Where two threads receive. Unlike the above it never waits, should the other have been quicker.
  std::optional<seccomp_notif> receive_in_turn();
  /// Two threads may serve it only where the kernel starts no call twice.
  bool can_be_shared() const { return can_be_shared_; }
  /// If so, what was read of its process was that process's, and not a later one's with the same number.
  bool is_waiting(const seccomp_notif& call) const;
  void answer(const seccomp_notif& call, Answer answer);
  /// Before Linux 5.19, a signal makes a call start again even while it is served. This gives the error, or
  /// 0, of an answer that came too late for that reason.
  std::optional<int> take_missed_answer(const seccomp_notif& call);

 private:
  int hand_over(const seccomp_notif& call, const Answer& answer) const;

  Descriptor listener_;
  bool can_be_shared_ = false;
  std::mutex receiving_;
  std::mutex missing_;
  std::map<std::uint32_t, std::pair<seccomp_data, int>> missed_;
};

}  // namespace tenon::workspace
