// Takes what the user types while a run is going.
#pragma once

#include <termios.h>

#include <atomic>
#include <functional>
#include <thread>

#include "tenon/support/process.hpp"

namespace tenon::runs {

class Keyboard {
 public:
  using Hear = std::function<void(const std::string&)>;

  /// Both are called on a thread of its own: after each key, and with each whole line.
  Keyboard(Hear on_change, Hear on_line) : on_change_(std::move(on_change)), on_line_(std::move(on_line)) {}
  Keyboard(const Keyboard&) = delete;
  Keyboard& operator=(const Keyboard&) = delete;
  ~Keyboard() { stop(); }

  void start();
  /// Whether a line has been begun and not ended.
  bool is_within_a_line() const { return is_within_a_line_; }
  /// The terminal is then as it was. It gives what has been typed without an Enter so far.
  const std::string& stop();

 private:
  void listen(const std::stop_token& stop);
  void take(char byte);

  Hear on_change_;
  Hear on_line_;
  termios before_{};
  std::string typed_;
  /// Of a key that sends several bytes.
  std::string sequence_;
  bool is_pasting_ = false;
  std::atomic<bool> is_within_a_line_ = false;
  std::jthread thread_;
};

}  // namespace tenon::runs
