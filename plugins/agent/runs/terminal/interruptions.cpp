#include "terminal/interruptions.hpp"

namespace tenon::runs {
namespace {

std::atomic<int> interruption_descriptor = -1;

void note_interruption(int /*signal*/) {
  const int kept = errno;
  ::eventfd_write(interruption_descriptor, 1);
  errno = kept;
}

}  // namespace

Interruptions::Interruptions(Call& call) {
  interruption_descriptor = signalled_.descriptor();
  struct sigaction action{};
  action.sa_handler = note_interruption;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGINT, &action, &old_);
  watch_ = call.on_cancel([this] { happened_.raise(); });
  relay_ = std::jthread([this, &call](const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { signalled_.raise(); });
    std::array<pollfd, 1> watched{{{signalled_.descriptor(), POLLIN}}};
    while (!stop.stop_requested()) {
      wait_for_any(watched);
      signalled_.clear();
      if (target_ != 0) call.cancel(target_);
      happened_.raise();
    }
  });
}

Interruptions::~Interruptions() {
  watch_ = {};
  ::sigaction(SIGINT, &old_, nullptr);
  interruption_descriptor = -1;
}

void Interruptions::aim_at(tenon_call nested) {
  happened_.clear();
  target_ = nested;
}

}  // namespace tenon::runs
