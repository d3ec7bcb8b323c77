#include "terminal/keyboard.hpp"

#include "tenon/support/encoding.hpp"
#include "terminal/line_editor.hpp"

namespace tenon::runs {

void Keyboard::start() {
  if (thread_.joinable() || ::tcgetattr(STDIN_FILENO, &before_) != 0) return;
  termios by_key = before_;
  by_key.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
  by_key.c_cc[VMIN] = 1;
  by_key.c_cc[VTIME] = 0;
  ::tcsetattr(STDIN_FILENO, TCSANOW, &by_key);
  mark_pastes(true);
  thread_ = std::jthread([this](const std::stop_token& stop) { listen(stop); });
}

const std::string& Keyboard::stop() {
  if (!thread_.joinable()) return typed_;
  thread_ = {};
  mark_pastes(false);
  ::tcsetattr(STDIN_FILENO, TCSANOW, &before_);
  return typed_;
}

void Keyboard::listen(const std::stop_token& stop) {
  const Wakeup stopped;
  const std::stop_callback wakes(stop, [&] { stopped.raise(); });
  std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN}, {stopped.descriptor(), POLLIN}}};
  for (std::array<char, 4096> bytes; wait_for_any(watched) && watched[1].revents == 0;) {
    const auto count = ::read(STDIN_FILENO, bytes.data(), bytes.size());
    if (count <= 0) break;
    std::ranges::for_each_n(bytes.begin(), count, [this](char it) { take(it); });
    is_within_a_line_ = !typed_.empty();
    on_change_(as_utf8(typed_));
  }
  is_within_a_line_ = false;
}

void Keyboard::take(char byte) {
  // The key Escape by itself starts none.
  if (sequence_.size() == 1 && byte != '[' && byte != 'O') sequence_.clear();
  if (byte == '\x1b' || !sequence_.empty()) {
    sequence_ += byte;
    if (sequence_.starts_with("\x1b[20") && byte == '~') is_pasting_ = sequence_ == "\x1b[200~";
    if (sequence_.size() > 2 && byte >= '@') sequence_.clear();
  } else if (byte == '\n' && !is_pasting_) {
    if (const std::string line(trim(as_utf8(std::exchange(typed_, {})))); !line.empty()) on_line_(line);
  } else if (byte == '\x7f' || byte == '\b') {
    typed_.resize(typed_.empty() ? 0 : utf8_prefix(typed_, typed_.size() - 1).size());
  } else if (byte == '\x15' || byte == '\x17') {
    typed_.resize(byte == '\x15' ? 0 : typed_.rfind(' ', typed_.find_last_not_of(' ')) + 1);
  } else if (static_cast<unsigned char>(byte) >= ' ' || byte == '\n' || byte == '\t') {
    typed_ += byte;
  }
}

}  // namespace tenon::runs
