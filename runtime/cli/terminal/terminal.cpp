#include "programs/terminal.hpp"

#include <poll.h>
#include <semaphore.h>
#include <sys/eventfd.h>
#include <termios.h>

#include <csignal>

#include "programs/form.hpp"

namespace tenon::runtime {
namespace {

// Signals belong to the process, so this is the program's only global state.
sem_t signal_arrived;
std::atomic<int> first_signal = 0;

void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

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

bool shows_colour(int descriptor) {
  const char* refused = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return (refused == nullptr || *refused == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb") && ::isatty(descriptor) == 1;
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

std::string approval_prompt(const Json& question, bool yes_by_default, Style style) {
  const Json& details = member(question, "details");
  const auto preview = details.contains("preview") ? std::string(text_of(details, "preview"))
                                                   : render_result(member(question, "input"), Json(), {});
  std::string text =
      concat("The ", text_of(question, "kind"), " '", text_of(question, "name"), "' needs your approval");
  if (details.contains("risk")) text += concat(" (risk: ", text_of(details, "risk"), ')');
  if (!text_of(question, "reason").empty()) text += concat(": ", text_of(question, "reason"));
  return concat(style.bold(printable(text)), '\n', printable(preview),
                preview.empty() || preview.ends_with('\n') ? "" : "\n",
                style.bold(yes_by_default ? "Allow it? [Y/n] " : "Allow it? [y/N] "));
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
  // Unlike SIG_IGN, a handler is not passed on to child processes.
  handle_signal(SIGPIPE, [](int /*signal*/) {});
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
    if (count == 0 && first_signal != 0) cancel();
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

Result<Reply> Terminal::approve(const Json& question) {
  const bool yes_by_default = text_of(member(question, "details"), "defaultAnswer") == "approve";
  const auto word = lower_case(prompt(approval_prompt(question, yes_by_default, error_style)).value_or("no"));
  return Reply{{{"approved", word == "y" || word == "yes" || (word.empty() && yes_by_default)}}};
}

std::optional<Result<Reply>> Terminal::answer(const Json& question) {
  if (::isatty(STDIN_FILENO) == 0 || ::isatty(STDERR_FILENO) == 0) return {};
  const auto is_form = [](const Json& need) { return text_of(need, "method") == "elicitation/create"; };
  const auto type = text_of(question, "type");
  if (type == "inputOffered") return Reply{is_form(question)};
  const Json& needs = member(question, "needs");
  if (type != "approval" && (type != "input" || !std::ranges::all_of(needs, is_form))) return {};
  const Turn turn(reading_, turns_);
  // What was typed before the question is no answer to it.
  ::tcflush(STDIN_FILENO, TCIFLUSH);
  if (type == "approval") return approve(question);
  Json answers = Json::object();
  for (const auto& [name, need] : needs.items())
    answers[name] =
        fill_in_form(member(need, "params"), [this](std::string_view shown) { return prompt(shown); });
  return Reply{std::move(answers)};
}

void Terminal::attend(Request& request) {
  request.on_question = [this](const Json& question) { return answer(question); };
  request.on_start = [this](tenon_call call) {
    {
      const std::scoped_lock lock(mutex_);
      call_ = call;
    }
    if (interruptible_) watch_signals();
  };
}

void Terminal::end_if_unread() const {
  // The verb cannot clean up while it waits for a reader that has stopped reading.
  for (;;) {
    const std::uint64_t ended = writes_ended_;
    const bool writing = writes_begun_ != ended;
    std::this_thread::sleep_for(std::chrono::seconds(2));
    if (writing && writes_ended_ == ended) die_of(first_signal);
  }
}

void Terminal::watch_signals() {
  ::sem_init(&signal_arrived, 0, 0);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) handle_signal(signal, note_signal);
  // It is never joined: waking it would cost each run more than it does in nearly any.
  std::thread([this] {
    while (::sem_wait(&signal_arrived) != 0) {
    }
    std::thread([this] { end_if_unread(); }).detach();
    cancel();
  }).detach();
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
  if (first_signal != 0 && status != 0) die_of(first_signal);
  if (out_fault_ == EPIPE) die_of(SIGPIPE);
  if (out_fault_ == 0) return status;
  write_error(render_error(system_error("write to", "stdout", out_fault_), error_style));
  return 1;
}

}  // namespace tenon::runtime
