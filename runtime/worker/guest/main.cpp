// tenon-worker MEMORY-MIB BUSY-SECONDS gated|ungated|landlocked FREE-DISK-MIB|usual none|proxy[,PORT...]
// [WRITTEN-FOLDER...]: runs one module for the host that started it. The first process only watches the
// second, which loads the library, so that it can tell how that one ended and end whatever it started.
// A landlocked worker's first folder stands in for /tmp, and ends with it.

#include <cstdio>

#include "common/broker_link.hpp"
#include "common/gate_link.hpp"
#include "common/landlock.hpp"
#include "tenon/support/process.hpp"
#include "worker/guest/guest.hpp"

namespace tenon::runtime {
namespace {

Ending supervise(pid_t guest, Limits limits) {
  const Descriptor ended(static_cast<int>(::syscall(SYS_pidfd_open, guest, 0)));
  std::array<pollfd, 2> watched{{{slot::lifeline, POLLIN}, {ended.get(), POLLIN}}};
  while (true) {
    wait_for_any(watched, Deadline(limits.pause()));
    int status = 0;
    for (pid_t reaped = 0; (reaped = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      if (reaped != guest) continue;
      const bool signalled = WIFSIGNALED(status);
      return {signalled ? Ending::signal : Ending::exit,
              static_cast<std::uint64_t>(signalled ? WTERMSIG(status) : WEXITSTATUS(status))};
    }
    if (watched[0].revents != 0) return {Ending::asked};
    if (const auto passed = limits.look()) return *passed;
  }
}

/// The link stays open, since the broker serves until it closes.
Result<> listen_for_broker(std::string_view wanted, network::InnerLink& link) {
  if (wanted == "none") return {};
  std::vector<std::uint16_t> ports;
  for (const auto word : split(wanted, ',')) {
    if (word != "proxy") std::from_chars(word.begin(), word.end(), ports.emplace_back());
  }
  TENON_CHECK(link.open(Descriptor(slot::broker), ports));
  link.hand_over();
  return {};
}

Result<> run_worker(std::uint64_t memory_mebibytes, std::uint64_t busy_seconds, std::string_view manner,
                    const confinement::DiskWatch& disks, std::string_view ports) {
  network::InnerLink broker;
  TENON_CHECK(listen_for_broker(ports, broker));
  TENON_CHECK(confinement::harden(most_tasks, true));
  void* shared =
      ::mmap(nullptr, sizeof(FinishedCalls), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return fail(system_error("share", "memory with the worker's process"));
  FinishedCalls& finished = *new (shared) FinishedCalls;
  const Limits limits(memory_mebibytes, busy_seconds, disks, finished);
  const pid_t guest = ::fork();
  if (guest < 0) return fail(system_error("start", "the worker's process"));
  if (guest == 0) {
    for (const int unused : {slot::lifeline, slot::broker}) ::close(unused);
    for (const int kept : {slot::control, slot::channel}) ::fcntl(kept, F_SETFD, FD_CLOEXEC);
    ::prctl(PR_SET_DUMPABLE, 1);  // Its memory could not be measured otherwise.
    if (manner == "landlocked") {
      TENON_CHECK(landlock::submit_to(Descriptor(slot::ruleset), Descriptor(slot::filter)));
      TENON_CHECK(confinement::pass_through_gate_for_good(slot::gate));
    } else if (manner != "ungated") {
      TENON_CHECK(confinement::pass_through_gate_at(slot::gate));
    }
    ::close(slot::gate);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    std::make_shared<Guest>(finished)->run();
  }
  for (const int unused : {slot::control, slot::channel}) ::close(unused);
  const Ending ending = supervise(guest, limits);
  do {
    confinement::kill_descendants();
  } while (::wait(nullptr) > 0);
  ::send(slot::lifeline, &ending, sizeof ending, MSG_NOSIGNAL);
  return {};
}

}  // namespace
}  // namespace tenon::runtime

int main(int argc, char** argv) {
  if (argc < 6) {
    std::fputs("Only Tenon starts this program.\n", stderr);
    return 2;
  }
  tenon::confinement::DiskWatch disks;
  disks.watch({argv + 6, argv + argc}, std::string_view(argv[4]) == "usual"
                                           ? std::nullopt
                                           : std::optional(std::strtoull(argv[4], nullptr, 10) << 20));
  const auto ran = tenon::runtime::run_worker(std::strtoull(argv[1], nullptr, 10),
                                              std::strtoull(argv[2], nullptr, 10), argv[3], disks, argv[5]);
  if (!ran && !ran.error().message.empty()) std::fputs((ran.error().message + '\n').c_str(), stderr);
  if (std::error_code ignored; argc > 6 && std::string_view(argv[3]) == "landlocked")
    std::filesystem::remove_all(argv[6], ignored);
  return ran ? 0 : 1;
}
