// What the `tenon` inside a sandbox and the module say to one another, over a stream socket.
#pragma once

#include <sys/socket.h>

#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/support/file.hpp"

namespace tenon::sandbox {

/// Where a sandbox has the supervisor's files, and the module's programs.
inline constexpr std::string_view runtime_folder = "/run/tenon";
inline constexpr std::string_view programs_folder = "/run/tenon-programs";
/// Names the socket where there is no sandbox to give it a fixed place.
inline constexpr const char* socket_variable = "TENON_SOCKET";

/// Each word with a NUL after it.
inline std::string pack(const std::vector<std::string>& words) {
  std::string packed;
  for (const auto& word : words) packed.append(word).push_back('\0');
  return packed;
}

inline std::vector<std::string> unpack(std::string_view packed) {
  const auto words = split(packed, '\0');
  return {words.begin(), words.end() - 1};
}

enum class FrameType : std::uint32_t {
  // From the client.
  request,  ///< Packed: its folder, then its arguments.
  content,  ///< What was asked for. Empty at the end of stdin.
  failure,  ///< Why it cannot be had: an errno value, in one byte.
  // From the host.
  output,
  errors,
  want_input,  ///< The most bytes of stdin to send, in decimal.
  want_file,   ///< A path.
  exit,        ///< The status, in one byte.
};

struct Frame {
  FrameType type = FrameType::exit;
  std::string payload;
};

struct FrameHeader {
  FrameType type;
  std::uint32_t size;
};

inline bool send_frame(int socket, FrameType type, std::string_view payload, int flags = 0) {
  const FrameHeader header{type, static_cast<std::uint32_t>(payload.size())};
  const std::string frame =
      concat(std::string_view(reinterpret_cast<const char*>(&header), sizeof(header)), payload);
  for (std::string_view rest = frame; !rest.empty();) {
    const auto count = TEMP_FAILURE_RETRY(::send(socket, rest.data(), rest.size(), flags | MSG_NOSIGNAL));
    if (count < 0) return false;
    rest.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

/// Ends a client with a message in the host's form. It never blocks.
inline void refuse_client(int socket, std::string_view message, std::string_view hint) {
  send_frame(socket, FrameType::errors, concat("error: ", message, "\nhint: ", hint, '\n'), MSG_DONTWAIT);
  send_frame(socket, FrameType::exit, "\1", MSG_DONTWAIT);
}

/// Nothing at the end of the stream, or for a frame that is too large.
inline std::optional<Frame> receive_frame(int socket, std::size_t limit = default_read_limit) {
  const auto fill = [&](char* place, std::size_t size) {
    for (std::size_t have = 0; have < size;) {
      const auto count = TEMP_FAILURE_RETRY(::recv(socket, place + have, size - have, 0));
      if (count <= 0) return false;
      have += static_cast<std::size_t>(count);
    }
    return true;
  };
  FrameHeader header{};
  if (!fill(reinterpret_cast<char*>(&header), sizeof(header)) || header.size > limit) return std::nullopt;
  Frame frame{header.type, std::string(header.size, '\0')};
  if (!fill(frame.payload.data(), header.size)) return std::nullopt;
  return frame;
}

}  // namespace tenon::sandbox
