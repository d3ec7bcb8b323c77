// keeper PROGRAM [ARGUMENT...]: runs a server, and leaves nothing of it behind, not even a daemon.
//
// Descriptor 3 is a pipe that only the host holds open, so it ends however the host does. Then, or when the
// server exits, all that descends from it is killed. SIGTERM is passed on. The exit status is the server's.
#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

constexpr int lifeline = 3;

pid_t parent_of(DIR* processes, const char* number) {
  std::array<char, 512> text{};
  const int folder = ::openat(::dirfd(processes), number, O_RDONLY | O_DIRECTORY);
  const int file = ::openat(folder, "stat", O_RDONLY);
  const bool read = ::read(file, text.data(), text.size() - 1) > 0;
  ::close(file);
  ::close(folder);
  // "PID (NAME) STATE PARENT", where the name may hold anything.
  const char* after_name = read ? std::strrchr(text.data(), ')') : nullptr;
  return after_name == nullptr ? 0 : static_cast<pid_t>(std::strtol(after_name + 4, nullptr, 10));
}

/// How many it reached. A child's number cannot pass to another process until it is waited for.
int kill_children() {
  int killed = 0;
  DIR* processes = ::opendir("/proc");
  if (processes == nullptr) return 0;
  while (const dirent* entry = ::readdir(processes)) {
    const auto number = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
    if (number > 0 && parent_of(processes, entry->d_name) == ::getpid() && ::kill(number, SIGKILL) == 0)
      ++killed;
  }
  ::closedir(processes);
  return killed;
}

/// Reaps the orphans that have ended, and says whether the server has. That one is left for main().
bool has_ended(pid_t server) {
  for (siginfo_t ended{}; ::waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid != 0;
       ended = {}) {
    if (ended.si_pid == server) return true;
    ::waitpid(ended.si_pid, nullptr, 0);
  }
  return false;
}

}  // namespace

int main(int count, char** arguments) {
  sigset_t awaited{};
  ::sigemptyset(&awaited);
  for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) ::sigaddset(&awaited, number);
  ::sigprocmask(SIG_BLOCK, &awaited, nullptr);
  const int signals = ::signalfd(-1, &awaited, SFD_CLOEXEC);
  // An orphan beneath this process becomes its child, whatever session it has made for itself.
  const pid_t server = count > 1 && signals >= 0 && ::prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 ? ::fork() : -1;
  if (server == 0) {
    ::setpgid(0, 0);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::close(lifeline);
    ::sigprocmask(SIG_UNBLOCK, &awaited, nullptr);
    ::execvp(arguments[1], arguments + 1);
  }
  if (server <= 0) {
    std::perror(arguments[count > 1 ? 1 : 0]);
    return 126;
  }
  ::setpgid(server, server);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::close(stream);

  std::array<pollfd, 2> watched{{{lifeline, POLLIN}, {signals, POLLIN}}};
  while (watched[0].revents == 0 && !has_ended(server)) {
    signalfd_siginfo got{};
    if (::poll(watched.data(), watched.size(), -1) > 0 && watched[1].revents != 0 &&
        ::read(signals, &got, sizeof got) > 0 && got.ssi_signo != SIGCHLD) {
      ::kill(-server, SIGTERM);
    }
  }
  ::kill(-server, SIGKILL);
  ::kill(server, SIGKILL);
  int status = 0;
  ::waitpid(server, &status, 0);
  // Each death hands this process the next generation.
  while (::waitpid(-1, nullptr, WNOHANG) >= 0) {
    int dying = kill_children();
    if (dying == 0) break;
    for (; dying > 0; --dying) ::wait(nullptr);
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
