#include "change/watchdog.hpp"

#include "tenon/support/process.hpp"

namespace tenon::workspace {
namespace {

/// The standard streams stay open, so whoever reads them to their end also waits for the aftermath.
void close_all_but(int one, int other) {
  unsigned next = 3;
  for (const unsigned kept : {std::min(one, other), std::max(one, other)}) {
    if (kept > next) ::close_range(next, kept - 1, 0);
    next = std::max(next, kept + 1);
  }
  ::close_range(next, ~0U, 0);
}

}  // namespace

Watchdog::Watchdog(int kept, const std::function<void()>& aftermath) {
  auto line = make_pipe();
  if (!line) return;
  sigset_t all{};
  sigset_t usual{};
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &usual);
  child_ = ::fork();
  if (child_ == 0) {
    line->writer.close();
    close_all_but(kept, line->reader.get());
    char nothing = 0;
    if (::read(line->reader.get(), &nothing, 1) == 0) aftermath();
    ::_exit(0);
  }
  ::pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  // A kill of the whole process group must miss it.
  if (child_ > 0) ::setpgid(child_, child_);
  lifeline_ = std::move(line->writer);
}

Watchdog::~Watchdog() {
  if (child_ <= 0) return;
  ::kill(child_, SIGKILL);
  while (::waitpid(child_, nullptr, 0) < 0 && errno == EINTR) continue;
}

}  // namespace tenon::workspace
