#include "cli/terminal/terminal.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <termios.h>

#include <csignal>

#include "cli/terminal/questions.hpp"
#include "cli/terminal/signals.hpp"
#include "common/environment.hpp"

namespace tenon::runtime {
namespace {

bool shows_colour(int descriptor) {
  return wants_colour() && ::isatty(descriptor) == 1;
}

/// Returns 0 or the errno value. Another process may have made the descriptor non-blocking.
int write_stream(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = ::write(descriptor, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (pollfd ready{descriptor, POLLOUT, 0}; errno == EAGAIN) {
      ::poll(&ready, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

/// Holds the input, and is counted before it lets go.
class Turn {
 public:
  Turn(std::mutex& mutex, std::atomic<std::uint64_t>& count) : lock_(mutex), count_(count) {}
  ~Turn() { ++count_; }

 private:
  std::scoped_lock<std::mutex> lock_;
  std::atomic<std::uint64_t>& count_;
};

}  // namespace

Terminal::Terminal() {
  // With one of the three closed, the next file opened would take its place.
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(standard, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
  out_ = Descriptor(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  closed_ = Descriptor(::eventfd(0, EFD_CLOEXEC));
  out_style.colour = shows_colour(out_.get());
  error_style.colour = shows_colour(STDERR_FILENO);
  survive_broken_pipes();
}

void Terminal::write_out(std::string_view bytes) {
  if (out_fault_ != 0) return;
  ++writes_begun_;
  out_fault_ = write_stream(out_.get(), bytes);
  ++writes_ended_;
  if (out_fault_ != 0) cancel();
}

void Terminal::write_error(std::string_view bytes) {
  if (out_fault_ != EPIPE) write_stream(STDERR_FILENO, bytes);
}

bool Terminal::wait_for_input() const {
  std::array<pollfd, 2> watched{{{closed_.get(), POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}}};
  while (::poll(watched.data(), watched.size(), -1) < 0) {
    if (errno != EINTR) return false;
  }
  return watched[0].revents == 0;
}

Result<std::size_t> Terminal::read(std::span<char> buffer) {
  for (auto seen = turns_.load(); wait_for_input(); seen = turns_) {
    const Turn turn(reading_, turns_);
    // Another reader may have taken what there was.
    if (pollfd ready{STDIN_FILENO, POLLIN, 0}; seen != turns_ && ::poll(&ready, 1, 0) <= 0) continue;
    const auto count = ::read(STDIN_FILENO, buffer.data(), buffer.size());
    // Ctrl-C ends the writer of a pipe too, perhaps before the signal's thread has run.
    if (count == 0 && signal_received() != 0) cancel();
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno != EINTR && errno != EAGAIN) return fail(system_error("read", "stdin"));
  }
  return 0;
}

void Terminal::close_input() {
  ::eventfd_write(closed_.get(), 1);
}

Result<std::string> Terminal::read_file(const std::string& path) {
  // Not tenon::read_file(): a person may name a pipe, as in --input @<(command).
  const Descriptor file(::open((start_ / path).c_str(), O_RDONLY | O_CLOEXEC));
  if (file) return read_all(file.get(), path);
  return fail(Code::validation, system_error("read", path).message, "Name a JSON file after the @.");
}

Result<std::string> Terminal::resolve_path(const std::string& path, bool /*write*/) {
  return (path == "." ? start_ : start_ / path).native();
}

std::optional<std::string> Terminal::prompt(std::string_view shown) {
  write_error(shown);
  std::string line;
  char letter = 0;
  while (letter != '\n' && wait_for_input() && ::read(STDIN_FILENO, &letter, 1) == 1) line += letter;
  if (letter != '\n') return std::nullopt;
  return std::string(trim(line));
}

std::optional<Result<Reply>> Terminal::answer(const Json& question) {
  if (::isatty(STDIN_FILENO) == 0 || ::isatty(STDERR_FILENO) == 0) return {};
  std::optional<Turn> turn;
  return ask_person(question, error_style, [&](std::string_view shown) {
    if (!turn) {
      turn.emplace(reading_, turns_);
      // What was typed before the question is no answer to it.
      ::tcflush(STDIN_FILENO, TCIFLUSH);
    }
    return prompt(shown);
  });
}

void Terminal::attend(Request& request) {
  request.on_question = [this](const Json& question) { return answer(question); };
  request.on_start = [this](tenon_call call) {
    {
      const std::scoped_lock lock(mutex_);
      call_ = call;
    }
    if (!interruptible_) return;
    watch_signals([this] {
      std::thread([this] { end_if_unread(); }).detach();
      cancel();
    });
  };
}

void Terminal::end_if_unread() const {
  // The verb cannot clean up while it waits for a reader that has stopped reading.
  for (;;) {
    const std::uint64_t ended = writes_ended_;
    const bool writing = writes_begun_ != ended;
    std::this_thread::sleep_for(std::chrono::seconds(2));
    if (writing && writes_ended_ == ended) die_of(signal_received());
  }
}

void Terminal::cancel() {
  // In this order, or the verb would take a part of its input for the whole.
  const std::scoped_lock lock(mutex_);
  if (link_ && call_ != 0) link_->cancel(call_);
  close_input();
}

void Terminal::connect(const Link& link, std::filesystem::path start, bool interruptible) {
  link_ = link;
  start_ = std::move(start);
  interruptible_ = interruptible;
}

void Terminal::disconnect() {
  const std::scoped_lock lock(mutex_);
  link_.reset();
}

int Terminal::conclude(int status) {
  if (signal_received() != 0 && status != 0) die_of(signal_received());
  if (out_fault_ == EPIPE) die_of(SIGPIPE);
  if (out_fault_ == 0) return status;
  write_error(render_error(system_error("write to", "stdout", out_fault_), error_style));
  return 1;
}

}  // namespace tenon::runtime
