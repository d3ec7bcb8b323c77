// The system calls that come to the gate: the filter that sends them there, and what their arguments mean.
// Any other call that would change the project fails on its read-only mount. This does no I/O.
#pragma once

#include <fcntl.h>
#include <linux/seccomp.h>

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace tenon::workspace {

enum class Act : std::uint8_t {
  open_file,  ///< The value is the mode.
  execute,
  set_umask,    ///< The mask.
  test_access,  ///< The bits that are asked for.
  make_folder,  ///< The mode.
  make_node,    ///< The mode, and the device.
  make_link,    ///< The address of its target.
  make_hard_link,
  make_socket,  ///< The socket, and its address with the size of that.
  connect,      ///< The same.
  make_pair,    ///< The family, the type, the protocol, and the address for the two descriptors.
  remove,
  rename,
  truncate,     ///< The size.
  set_mode,     ///< The mode.
  set_owner,    ///< The user, and the group.
  set_seconds,  ///< For these three, the address of two times.
  set_microseconds,
  set_nanoseconds,
  set_attribute,     ///< The address of its name, and that of its value with the size of that.
  remove_attribute,  ///< The address of its name.
};

/// A path in the caller's memory, from one of its open folders.
struct Naming {
  int folder = AT_FDCWD;
  /// Without one, `folder` stands for itself, and may be any file.
  std::optional<std::uint64_t> address;
};

struct SystemCall {
  Act act = Act::open_file;
  Naming first;
  Naming second;
  /// As the call's most general form takes them.
  unsigned flags = 0;
  std::array<std::uint64_t, 4> values{};
  /// Its times are of 32-bit numbers.
  bool narrow = false;
};

std::optional<SystemCall> decode_call(const seccomp_data& data);

/// With `reads`, it sends the calls that open a file for reading too. With `sockets`, it sends those that
/// could reach another program's socket, or refuses them. Two words make an instruction.
std::vector<std::uint32_t> gate_filter(bool reads, bool sockets);

}  // namespace tenon::workspace
