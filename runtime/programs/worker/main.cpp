// tenon-worker MEMORY-MIB: runs one module for the host that started it. The first process only watches the
// second, which loads the library, so that it can tell how that one ended and end whatever it started.

#include <sys/socket.h>

#include <cstdio>

#include "programs/worker/guest.hpp"
#include "tenon/support/hardening.hpp"
#include "tenon/support/process.hpp"
#include "worker/ending.hpp"

namespace tenon::runtime {
namespace {

constexpr std::uint64_t most_tasks = 1024;

/// The limit that the descendants have passed, if any. `free_bytes` gets the memory that they may still take.
std::optional<Ending> passed_limit(std::uint64_t memory_limit, std::uint64_t& free_bytes) {
  const auto members = confinement::take_census().value_or(std::vector<confinement::Member>());
  std::uint64_t tasks = 0;
  std::uint64_t memory = 0;
  for (const auto& member : members) {
    tasks += member.threads;
    memory += member.memory_bytes;
  }
  if (tasks > most_tasks) return Ending{Ending::tasks, most_tasks};
  if (memory > memory_limit && members.size() > 1) {
    memory = 0;
    for (const auto& member : members) memory += confinement::proportional_memory(member);
  }
  if (memory > memory_limit) return Ending{Ending::memory, memory_limit >> 20};
  free_bytes = memory_limit - memory;
  return std::nullopt;
}

Ending supervise(pid_t guest, std::uint64_t memory_limit) {
  // Few machines fill more than this, so the next look comes before the limit can be passed by much.
  constexpr std::uint64_t bytes_a_millisecond = 4 << 20;
  const Descriptor ended(static_cast<int>(::syscall(SYS_pidfd_open, guest, 0)));
  std::array<pollfd, 2> watched{{{slot::lifeline, POLLIN}, {ended.get(), POLLIN}}};
  for (std::uint64_t free_bytes = memory_limit;;) {
    const std::chrono::milliseconds pause(
        std::clamp<std::uint64_t>(free_bytes / bytes_a_millisecond, 10, 500));
    wait_for_any(watched, Deadline(pause));
    int status = 0;
    for (pid_t reaped = 0; (reaped = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      if (reaped != guest) continue;
      const bool signalled = WIFSIGNALED(status);
      return {signalled ? Ending::signal : Ending::exit,
              static_cast<std::uint64_t>(signalled ? WTERMSIG(status) : WEXITSTATUS(status))};
    }
    if (watched[0].revents != 0) return {Ending::asked};
    if (const auto passed = passed_limit(memory_limit, free_bytes)) return *passed;
  }
}

Result<> run_worker(std::uint64_t memory_mebibytes) {
  TENON_CHECK(confinement::harden(most_tasks, true));
  const pid_t guest = ::fork();
  if (guest < 0) return fail(system_error("start", "the worker's process"));
  if (guest == 0) {
    ::close(slot::lifeline);
    for (const int kept : {slot::control, slot::channel}) ::fcntl(kept, F_SETFD, FD_CLOEXEC);
    ::prctl(PR_SET_DUMPABLE, 1);  // Its memory could not be measured otherwise.
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    std::make_shared<Guest>()->run();
  }
  for (const int unused : {slot::control, slot::channel}) ::close(unused);
  const Ending ending = supervise(guest, memory_mebibytes << 20);
  do {
    confinement::kill_descendants();
  } while (::wait(nullptr) > 0);
  ::send(slot::lifeline, &ending, sizeof ending, MSG_NOSIGNAL);
  return {};
}

}  // namespace
}  // namespace tenon::runtime

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("Only Tenon starts this program.\n", stderr);
    return 2;
  }
  const auto ran = tenon::runtime::run_worker(std::strtoull(argv[1], nullptr, 10));
  if (!ran) std::fputs((ran.error().message + '\n').c_str(), stderr);
  return ran ? 0 : 1;
}
