// Carries a call's streamed input to a command.
#pragma once

#include <thread>

#include "tenon/call.hpp"
#include "tenon/support/process.hpp"

namespace tenon::sandbox {

/// Copies into `pipe` until the input ends or this is destroyed. A command never gets the caller's own
/// descriptor, which it could open anew for writing.
class InputFeed {
 public:
  /// It keeps the pipe's reader open, so a command that closes its stdin raises no SIGPIPE here.
  InputFeed(const Call& call, Pipe pipe) : call_(call), pipe_(std::move(pipe)), thread_([this] { copy(); }) {}
  InputFeed(const InputFeed&) = delete;
  InputFeed& operator=(const InputFeed&) = delete;
  ~InputFeed() {
    stop_.raise();
    call_.close_input();
  }

 private:
  void copy() {
    const Descriptor writer = std::move(pipe_.writer);
    ::fcntl(writer.get(), F_SETFL, O_NONBLOCK);
    std::array<char, 65536> buffer;
    while (const auto size = call_.read(buffer).value_or(0)) {
      for (std::string_view rest(buffer.data(), size); !rest.empty();) {
        std::array<pollfd, 2> watched{{{stop_.descriptor(), POLLIN}, {writer.get(), POLLOUT}}};
        wait_for_any(watched);
        if (watched[0].revents != 0) return;
        rest.remove_prefix(std::max<ssize_t>(0, ::write(writer.get(), rest.data(), rest.size())));
      }
    }
  }

  const Call& call_;
  Pipe pipe_;
  Wakeup stop_;
  std::jthread thread_;
};

}  // namespace tenon::sandbox
