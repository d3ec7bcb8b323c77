// What the module and the supervisor, a sandbox's first process, say to one another.
#pragma once

#include <climits>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "common/descriptor_passing.hpp"

namespace tenon::sandbox::control {

/// The descriptors that the supervisor starts with. Its stderr takes only the reason why it cannot start.
enum Slot : int {
  channel = 3,  ///< A SOCK_SEQPACKET of Messages. When the host's end closes, the sandbox ends.
  input,
  output,
  errors,
  setup,   ///< A Setup, and then packed words: bash's path, the first folder, the lines of the writable
           ///< ones, the ports to listen on, the number of files, each one's path and text, and the
           ///< environment.
  state,   ///< What an earlier lasting shell saved.
  broker,  ///< See common/broker_link.hpp.
  /// A SOCK_SEQPACKET like the channel. The supervisor sends its mount namespace, and gets `ready` once that
  /// is furnished and the setup is written.
  mounter,
  filter,  ///< The seccomp filter. Without a sandbox, these two are not used.
  slot_count,
  /// In place of the mounter's socket and of bubblewrap's options, where Landlock confines the program.
  gate_channel = mounter,
  ruleset = slot_count,
};

struct Setup {
  std::uint64_t memory_bytes = 0;
  std::uint64_t max_tasks = 0;
  bool lasting = false;
  bool network = false;
  bool brokered = false;
  /// The command gets SIGTERM and a moment before it is killed, so that it can remove its lock files.
  bool gentle = false;
  bool has_disk_margin = false;
  std::uint64_t disk_margin = 0;
};

enum class Kind : std::uint8_t {
  /// The first message from the host has the workspace's filter attached, unless there is none. The answer
  /// has its
  /// listener.
  gate,
  pause,  ///< From the host: the command's time stands still, until `resume`.
  resume,
  run,        ///< From the host. Attached: the packed arguments, or for a lasting shell one command line.
  interrupt,  ///< From the host: end every process.
  ready,      ///< The sandbox stands. Attached, whenever a lasting shell starts: the file of its state.
  client,     ///< Attached: the connection of a `tenon` inside. It comes only between `run` and `ended`.
  ended,
};

struct Message {
  Kind kind = Kind::run;
  bool timed_out = false;
  bool out_of_memory = false;
  bool too_many_tasks = false;
  bool out_of_disk = false;
  /// Nothing is left that can run.
  bool idle = false;
  std::int32_t status = 0;
  /// 0 for none.
  std::uint32_t timeout_ms = 0;
  /// With `ready`: the id of the lasting shell that has started, as the sandbox counts.
  std::int32_t shell = 0;
  /// Where a lasting shell now is, if known.
  std::array<char, PATH_MAX> folder{};
};

struct Received {
  Message message;
  Descriptor attached;
};

inline bool send(int socket, Message message, int attached = -1, int flags = 0) {
  const std::size_t size = offsetof(Message, folder) + std::strlen(message.folder.data());
  return send_with_descriptor(socket, {&message, size}, attached, flags) > 0;
}

/// Nothing once the other end has closed.
inline std::optional<Received> receive(int socket) {
  Received received;
  const iovec content{&received.message, sizeof(Message)};
  auto size = receive_with_descriptor(socket, content, received.attached);
  // An end that closed with messages unread is reported once, ahead of what it had sent.
  if (size < 0 && errno == ECONNRESET) size = receive_with_descriptor(socket, content, received.attached);
  if (size <= 0) return std::nullopt;
  received.message.folder.back() = '\0';
  return received;
}

/// All of a file that another process shares, wherever its offset stands. Empty if it cannot be read.
inline std::string content_of(int file) {
  ::lseek(file, 0, SEEK_SET);
  return read_all(file, "a file").value_or(std::string());
}

}  // namespace tenon::sandbox::control
