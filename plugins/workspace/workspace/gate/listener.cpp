#include "gate/listener.hpp"

#include <sched.h>
#include <sys/ioctl.h>

#include <cstring>

#include "disk/exact.hpp"
#include "gate/crowd.hpp"

namespace tenon::workspace {

Answer Answer::opened(Descriptor file, unsigned flags) {
  if (!file || ((flags & O_NONBLOCK) == 0 && ::fcntl(file.get(), F_SETFL, flags) != 0)) return failure();
  return {Kind::file, 0, std::move(file), (flags & O_CLOEXEC) != 0};
}

Answer Answer::holding(std::string_view content, unsigned flags) {
  const auto file = memory_file(content);
  return file ? opened(Descriptor(::open(path_of(*file).c_str(), O_RDONLY | O_CLOEXEC)), flags)
              : failure(ENOMEM);
}

Listener::Listener(Descriptor listener) : listener_(std::move(listener)) {
  // From Linux 6.6, the caller and the gate take turns on one core, and neither has to wake another.
  constexpr unsigned long set_flags = SECCOMP_IOW(4, std::uint64_t);
  constexpr unsigned long wake_on_this_core = 1;
  can_be_shared_ = ::ioctl(listener_.get(), set_flags, wake_on_this_core) == 0;
}

std::optional<seccomp_notif> Listener::receive() const {
  seccomp_notif call{};
  if (::ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) return std::nullopt;
  return call;
}

std::optional<seccomp_notif> Listener::receive_in_turn() {
  const auto turn = lock_eagerly(receiving_);
  pollfd pending{listener_.get(), POLLIN};
  return ::poll(&pending, 1, 0) > 0 && (pending.revents & POLLIN) != 0 ? receive() : std::nullopt;
}

bool Listener::is_waiting(const seccomp_notif& call) const {
  return ::ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_ID_VALID, &call.id) == 0;
}

/// The caller must run for a moment to take the descriptor. Left to itself it would wake an idle core for
/// that, which doubles the time of the call. It gets its own cores back before it returns to its program.
int Listener::hand_over(const seccomp_notif& call, const Answer& answer) const {
  const auto thread = static_cast<pid_t>(call.pid);
  const int core = ::sched_getcpu();
  cpu_set_t usual{};
  cpu_set_t here{};
  CPU_SET(core, &here);
  const bool pinned = ::sched_getaffinity(thread, sizeof usual, &usual) == 0 && CPU_ISSET(core, &usual) &&
                      ::sched_setaffinity(thread, sizeof here, &here) == 0;
  seccomp_notif_addfd addition{.id = call.id,
                               .srcfd = static_cast<std::uint32_t>(answer.file.get()),
                               .newfd_flags = answer.close_on_exec ? O_CLOEXEC : 0U};
  const int number = ::ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_ADDFD, &addition);
  const int cause = errno;
  if (pinned) ::sched_setaffinity(thread, sizeof usual, &usual);
  return number >= 0 ? number : -cause;
}

void Listener::answer(const seccomp_notif& call, Answer answer) {
  if (answer.kind == Answer::Kind::later) return;
  seccomp_notif_resp response{.id = call.id, .error = -answer.error};
  if (answer.kind == Answer::Kind::kernel) response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  if (answer.kind == Answer::Kind::file) {
    const int number = hand_over(call, answer);
    response.val = std::max(number, 0);
    response.error = std::min(number, 0);
    // So that the caller's close is the last.
    answer.file.close();
  }
  if (::ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_SEND, &response) == 0 ||
      answer.kind == Answer::Kind::kernel)
    return;
  constexpr std::size_t most_missed = 256;
  const std::scoped_lock own(missing_);
  if (missed_.size() == most_missed) missed_.clear();
  missed_[call.pid] = {call.data, answer.error};
}

std::optional<int> Listener::take_missed_answer(const seccomp_notif& call) {
  const std::scoped_lock own(missing_);
  const auto missed = missed_.find(call.pid);
  // The signal's handler may make calls of its own first.
  if (missed == missed_.end() || std::memcmp(&missed->second.first, &call.data, sizeof call.data) != 0)
    return std::nullopt;
  return missed_.extract(missed).mapped().second;
}

}  // namespace tenon::workspace
