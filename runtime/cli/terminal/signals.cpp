#include "cli/terminal/signals.hpp"

#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace tenon::runtime {
namespace {

sem_t signal_arrived;
std::atomic<int> first_signal = 0;

void note_signal(int signal) {
  if (first_signal.exchange(signal) != 0) die_of(signal);
  ::sem_post(&signal_arrived);
}

void handle_signal(int signal, void (*handler)(int)) {
  struct sigaction action{};
  // One that the parent ignores, as nohup does, stays ignored.
  if (::sigaction(signal, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) return;
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  ::sigaction(signal, &action, nullptr);
}

}  // namespace

void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

int signal_received() {
  return first_signal;
}

void survive_broken_pipes() {
  // Unlike SIG_IGN, a handler is not passed on to child processes.
  handle_signal(SIGPIPE, [](int /*signal*/) {});
}

void watch_signals(std::function<void()> cancel) {
  ::sem_init(&signal_arrived, 0, 0);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) handle_signal(signal, note_signal);
  // It is never joined: waking it would cost each run more than it does in nearly any.
  std::thread([cancel = std::move(cancel)] {
    while (::sem_wait(&signal_arrived) != 0) {
    }
    cancel();
  }).detach();
}

}  // namespace tenon::runtime
