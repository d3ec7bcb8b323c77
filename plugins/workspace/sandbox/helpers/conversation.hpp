// The side of `tenon` inside a sandbox: it hands its arguments to the live host, and does the reading and
// writing for it.
#pragma once

#include <poll.h>
#include <sys/un.h>

#include <climits>
#include <csignal>
#include <cstdlib>

#include "frames.hpp"

namespace tenon::sandbox {

inline int give_up(std::string_view message, std::string_view hint) {
  std::ignore = write_all(STDERR_FILENO, concat("error: ", message, "\nhint: ", hint, '\n'), "stderr");
  return 1;
}

inline Descriptor connect_to_host() {
  const char* named = std::getenv(socket_variable);
  const std::string path = named != nullptr ? std::string(named) : concat(runtime_folder, "/socket");
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof(address.sun_path) - 1);
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM, 0));
  // With a standard stream closed, the socket would take its number and be taken for it.
  if (socket && socket.get() <= STDERR_FILENO) socket = Descriptor(::fcntl(socket.get(), F_DUPFD, 3));
  if (::connect(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof(address)) != 0) return {};
  return socket;
}

inline void send_failure(int host, int number) {
  send_frame(host, FrameType::failure, std::string(1, static_cast<char>(number)));
}

inline void send_input(int host, std::size_t most) {
  std::string buffer(most, '\0');
  const auto count = TEMP_FAILURE_RETRY(::read(STDIN_FILENO, buffer.data(), buffer.size()));
  if (count < 0) return send_failure(host, errno);
  send_frame(host, FrameType::content, {buffer.data(), static_cast<std::size_t>(count)});
}

/// Pipes count as files, for `--input @<(...)`.
inline void send_file(int host, const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_NOCTTY));
  if (!file) return send_failure(host, errno);
  errno = 0;
  const auto content = read_all(file.get(), path);
  if (!content) return send_failure(host, errno != 0 ? errno : EFBIG);
  send_frame(host, FrameType::content, *content);
}

struct Ending {
  int status = 0;
  /// The host has said its last word, and takes another request.
  bool is_orderly = false;
};

/// Serves the host until the verb has ended.
inline Ending converse(int host) {
  // Stdin is read only on demand, so a verb that does not read leaves it to the next command.
  std::size_t wanted = 0;
  while (true) {
    if (wanted > 0) {
      std::array<pollfd, 2> watched{{{host, POLLIN}, {STDIN_FILENO, POLLIN}}};
      TEMP_FAILURE_RETRY(::poll(watched.data(), watched.size(), -1));
      if (watched[0].revents == 0) {
        send_input(host, std::exchange(wanted, 0));
        continue;
      }
    }
    const auto frame = receive_frame(host);
    if (!frame) {
      return {give_up("the verb was cancelled, as the command that started it has ended",
                      "Run it in the foreground, or `wait` for it.")};
    }
    if (frame->type == FrameType::exit) return {static_cast<unsigned char>(frame->payload[0]), true};
    if (frame->type == FrameType::want_input) wanted = std::strtoul(frame->payload.c_str(), nullptr, 10);
    if (frame->type == FrameType::want_file) send_file(host, frame->payload);
    if (frame->type == FrameType::errors) std::ignore = write_all(STDERR_FILENO, frame->payload, "stderr");
    if (frame->type == FrameType::output) {
      const auto written = write_all(STDOUT_FILENO, frame->payload, "stdout");
      if (!written && errno == EPIPE) return {128 + SIGPIPE};
      if (!written) return {give_up(written.error().message, "Check where the output goes.")};
    }
  }
}

inline int report_no_host() {
  return give_up("cannot reach the host", "This `tenon` works only inside a running sandbox.");
}

/// A request starts with this, and the arguments follow.
inline std::string request_start() {
  std::array<char, PATH_MAX> folder;
  return pack({::getcwd(folder.data(), folder.size()) != nullptr ? folder.data() : ""});
}

}  // namespace tenon::sandbox
