// Starting a process. It gets the descriptors and the environment that it is given, and nothing else.
#pragma once

#include <poll.h>
#include <spawn.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tenon/support/file.hpp"
#include "tenon/support/paths.hpp"

namespace tenon {

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};

inline Result<Pipe> make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return fail(system_error("create", "a pipe"));
  return Pipe{Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Two connected Unix sockets, of a `type` such as SOCK_STREAM.
inline Result<std::array<Descriptor, 2>> make_sockets(int type) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return fail(system_error("create", "a socket"));
  return std::array{Descriptor(ends[0]), Descriptor(ends[1])};
}

/// A file in memory that reads as `content`. As a process's input it needs no feeding.
inline Result<Descriptor> memory_file(std::string_view content) {
  Descriptor file(::memfd_create("tenon", MFD_CLOEXEC));
  if (!file) return fail(system_error("create", "a file in memory"));
  TENON_CHECK(write_all(file.get(), content, "a file in memory"));
  ::lseek(file.get(), 0, SEEK_SET);
  return file;
}

/// Ends a poll() from another thread: `const auto watch = call.on_cancel([&] { stop.raise(); });`
class Wakeup {
 public:
  Wakeup() : event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    if (!event_) throw std::system_error(errno, std::generic_category(), "eventfd");
  }
  void raise() const { ::eventfd_write(event_.get(), 1); }
  void clear() const {
    eventfd_t count = 0;
    ::eventfd_read(event_.get(), &count);
  }
  /// Readable while raised.
  int descriptor() const { return event_.get(); }

 private:
  Descriptor event_;
};

/// A point in time, or never.
class Deadline {
 public:
  Deadline() = default;
  explicit Deadline(std::optional<std::chrono::milliseconds> from_now) {
    if (from_now) end_ = std::chrono::steady_clock::now() + *from_now;
  }
  /// As poll() takes it: -1 for never.
  int remaining_ms() const {
    if (!end_) return -1;
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(*end_ - std::chrono::steady_clock::now());
    return static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, std::numeric_limits<int>::max()));
  }
  bool passed() const { return remaining_ms() == 0; }

 private:
  std::optional<std::chrono::steady_clock::time_point> end_;
};

/// Waits until one of `watched` is ready. False means that the deadline came first.
inline bool wait_for_any(std::span<pollfd> watched, const Deadline& deadline = {}) {
  while (true) {
    const int ready = ::poll(watched.data(), watched.size(), deadline.remaining_ms());
    if (ready >= 0) return ready > 0;
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "poll");
  }
}

/// The first program `name` in the colon-separated `folders`. Relative folders do not count. Where the
/// program will run unconfined, leave out the folders that an agent can write.
inline std::optional<std::string> find_program(std::string_view name, std::string_view folders) {
  for (const auto folder : split(folders, ':')) {
    std::string path = concat(folder, '/', name);
    struct stat status{};
    if (folder.starts_with('/') && ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
        ::access(path.c_str(), X_OK) == 0) {
      return path;
    }
  }
  return std::nullopt;
}

/// Passes over the folders in the project at `root`, since an agent could put a program there.
inline std::optional<std::string> find_program_outside(std::string_view name, std::string_view folders,
                                                       std::string_view root) {
  auto others = split(folders, ':');
  std::erase_if(others, [&](std::string_view folder) { return root != "/" && lies_in(folder, root); });
  return find_program(name, join(others, ":"));
}

/// This process's environment, for a child that may see all of it.
inline std::vector<std::string> current_environment() {
  std::vector<std::string> entries;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

struct Launch {
  /// The first is the program's path, which is not looked up: see find_program().
  std::vector<std::string> arguments;
  /// NAME=VALUE each.
  std::vector<std::string> environment;
  /// Item N becomes the child's descriptor N. -1, or a missing one of the first three, is /dev/null.
  std::vector<int> descriptors;
  /// Empty for this process's own.
  std::string folder;
  /// It leads a session without a terminal, and signal() reaches its whole process group.
  bool detached = true;
};

/// A child process with default signal handling. Destroying it kills and reaps it.
class Process {
 public:
  Process() = default;
  Process(Process&&) noexcept = default;
  Process& operator=(Process&& other) noexcept {
    end();
    id_ = other.id_;
    detached_ = other.detached_;
    status_ = other.status_;
    handle_ = std::move(other.handle_);
    return *this;
  }
  ~Process() { end(); }

  static Result<Process> start(const Launch& launch) {
    const auto holds_nul = [](const std::string& text) { return text.find('\0') != std::string::npos; };
    if (launch.arguments.empty() || std::ranges::any_of(launch.arguments, holds_nul) ||
        std::ranges::any_of(launch.environment, holds_nul) || holds_nul(launch.folder)) {
      return fail(Code::validation, "a command is empty or holds a NUL byte", "Send such data on stdin.");
    }
    Plan plan;
    Process process;
    process.detached_ = launch.detached;
    int fault = plan.prepare(launch);
    if (fault == 0) {
      fault = ::posix_spawn(&process.id_, launch.arguments[0].c_str(), &plan.actions, &plan.attributes,
                            pointers(launch.arguments).data(), pointers(launch.environment).data());
    }
    if (fault != 0) return fail(system_error("start", launch.arguments[0], fault));
    process.handle_ = Descriptor(static_cast<int>(::syscall(SYS_pidfd_open, process.id_, 0)));
    if (process.handle_) return process;
    const Error error = system_error("watch", launch.arguments[0]);
    ::kill(process.id_, SIGKILL);
    ::waitpid(process.id_, nullptr, 0);
    return fail(error);
  }

  /// Whether it was started and has not been waited for.
  explicit operator bool() const { return static_cast<bool>(handle_); }
  pid_t id() const { return id_; }
  /// Readable once it has ended.
  int descriptor() const { return handle_.get(); }

  /// Until wait(), its number cannot pass to another process.
  void signal(int number) const {
    if (handle_) ::kill(detached_ ? -id_ : id_, number);
  }

  /// Blocks until it ends. The status is a shell's: 128 + N after signal N.
  int wait() {
    if (!handle_) return status_;
    int raw = 0;
    pid_t reaped = ::waitpid(id_, &raw, 0);
    while (reaped < 0 && errno == EINTR) reaped = ::waitpid(id_, &raw, 0);
    handle_.close();
    if (reaped == id_) status_ = WIFSIGNALED(raw) ? 128 + WTERMSIG(raw) : WEXITSTATUS(raw);
    return status_;
  }

 private:
  struct Plan {
    posix_spawn_file_actions_t actions{};
    posix_spawnattr_t attributes{};
    std::vector<Descriptor> copies;

    Plan() {
      ::posix_spawn_file_actions_init(&actions);
      ::posix_spawnattr_init(&attributes);
    }
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;
    ~Plan() {
      ::posix_spawn_file_actions_destroy(&actions);
      ::posix_spawnattr_destroy(&attributes);
    }

    /// 0, or an errno value.
    int prepare(const Launch& launch) {
      const int count = std::max(3, static_cast<int>(launch.descriptors.size()));
      for (int target = 0; target < count; ++target) {
        int source = std::cmp_less(target, launch.descriptors.size()) ? launch.descriptors[target] : -1;
        if (source >= 0 && source < target) {
          // An earlier step has put something else at that number.
          source = copies.emplace_back(::fcntl(source, F_DUPFD_CLOEXEC, count)).get();
          if (source < 0) return errno;
        }
        const int fault = source < 0
                              ? ::posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0)
                              : ::posix_spawn_file_actions_adddup2(&actions, source, target);
        if (fault != 0) return fault;
      }
      sigset_t signals{};
      ::sigemptyset(&signals);
      ::posix_spawnattr_setsigmask(&attributes, &signals);
      ::sigfillset(&signals);
      ::posix_spawnattr_setsigdefault(&attributes, &signals);
      ::posix_spawnattr_setflags(&attributes,
                                 static_cast<short>(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                                    (launch.detached ? POSIX_SPAWN_SETSID : 0)));
      const int fault = ::posix_spawn_file_actions_addclosefrom_np(&actions, count);
      if (fault != 0 || launch.folder.empty()) return fault;
      return ::posix_spawn_file_actions_addchdir_np(&actions, launch.folder.c_str());
    }
  };

  static std::vector<char*> pointers(const std::vector<std::string>& texts) {
    std::vector<char*> list;
    list.reserve(texts.size() + 1);
    for (const auto& text : texts) list.push_back(const_cast<char*>(text.c_str()));
    list.push_back(nullptr);
    return list;
  }

  void end() {
    signal(SIGKILL);
    wait();
  }

  pid_t id_ = 0;
  bool detached_ = false;
  int status_ = 255;
  Descriptor handle_;
};

struct RunOptions {
  std::string_view input;
  std::optional<std::chrono::milliseconds> timeout;
  /// Bytes kept of each of stdout and stderr. The rest is read and dropped.
  std::size_t output_limit = default_read_limit;
  const Wakeup* cancel = nullptr;
};

struct Finished {
  int status = 0;
  std::string out;
  std::string err;
  bool truncated = false;
  bool timed_out = false;
  bool cancelled = false;
};

/// Runs a process to its end, in place of the first three of `launch.descriptors`. What it leaves running
/// in its process group is killed, and no child that holds its output makes this wait.
inline Result<Finished> run_process(Launch launch, const RunOptions& options = {}) {
  TENON_TRY(input, memory_file(options.input));
  TENON_TRY(out, make_pipe());
  TENON_TRY(err, make_pipe());
  launch.descriptors.resize(std::max<std::size_t>(3, launch.descriptors.size()));
  std::ranges::copy(std::array{input.get(), out.writer.get(), err.writer.get()}, launch.descriptors.begin());
  TENON_TRY(process, Process::start(launch));
  out.writer.close();
  err.writer.close();

  Finished finished;
  std::array<pollfd, 4> watched{{{out.reader.get(), POLLIN},
                                 {err.reader.get(), POLLIN},
                                 {process.descriptor(), POLLIN},
                                 {options.cancel != nullptr ? options.cancel->descriptor() : -1, POLLIN}}};
  std::string buffer(65536, '\0');
  const auto collect = [&] {
    for (const std::size_t stream : {0, 1}) {
      if (watched[stream].revents == 0) continue;
      const auto count = ::read(watched[stream].fd, buffer.data(), buffer.size());
      if (count == 0 || (count < 0 && errno != EINTR)) watched[stream].fd = -1;
      if (count <= 0) continue;
      std::string& kept = stream == 0 ? finished.out : finished.err;
      const std::size_t room = options.output_limit - kept.size();
      kept.append(buffer, 0, std::min<std::size_t>(count, room));
      finished.truncated |= std::cmp_greater(count, room);
    }
  };
  const Deadline deadline(options.timeout);
  while (watched[2].revents == 0 && !finished.timed_out && !finished.cancelled) {
    wait_for_any(watched, deadline);
    collect();
    finished.cancelled = watched[2].revents == 0 && watched[3].revents != 0;
    finished.timed_out = watched[2].revents == 0 && deadline.passed();
  }
  process.signal(SIGKILL);
  finished.status = process.wait();
  // A pipe holds at most 1 MiB, so more than that comes from a child that left the group.
  for (int round = 0; round < 16 && ::poll(watched.data(), 2, 0) > 0; ++round) collect();
  return finished;
}

}  // namespace tenon
