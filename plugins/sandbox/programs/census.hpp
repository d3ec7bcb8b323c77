// The supervisor's descendants: how many there are, what they use, and how they are ended.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <vector>

#include "tenon/error.hpp"

namespace tenon::sandbox {

/// Whether this process is the first of a PID namespace, as it is in a sandbox.
bool is_confined();

struct Member {
  pid_t id = 0;
  pid_t parent = 0;
  std::uint64_t threads = 0;
  /// Resident or swapped, without the files that it maps. Address space that is only reserved is free.
  std::uint64_t memory_bytes = 0;
};

Result<std::vector<Member>> take_census();

/// Their number, or SIZE_MAX if it cannot be told. It is quicker than a census.
std::size_t count_descendants();

/// Counts the pages that a member shares with others, as after a fork, only in part. It is slow.
std::uint64_t proportional_memory(const Member& member);

/// Sends SIGKILL to them all. Outside a sandbox it can miss one that is just being forked.
void kill_descendants();

}  // namespace tenon::sandbox
