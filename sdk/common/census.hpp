// For a supervisor: how many descendants it has, what they use, and how they are ended.
#pragma once

#include <dirent.h>

#include <csignal>
#include <cstdlib>
#include <memory>

#include "tenon/support/file.hpp"

namespace tenon::confinement {

struct Member {
  pid_t id = 0;
  pid_t parent = 0;
  std::uint64_t threads = 0;
  /// Resident or swapped, without the files that it maps. Address space that is only reserved is free.
  std::uint64_t memory_bytes = 0;
};

inline std::string process_file(pid_t id, std::string_view name) {
  const Descriptor file(::open(concat("/proc/", id, '/', name).c_str(), O_RDONLY | O_CLOEXEC));
  std::string text(4096, '\0');
  text.resize(static_cast<std::size_t>(std::max<ssize_t>(0, ::read(file.get(), text.data(), text.size()))));
  return text;
}

inline std::uint64_t figure(const std::string& text, std::string_view label) {
  const auto place = text.find(label);
  return place == std::string::npos ? 0 : std::strtoull(text.c_str() + place + label.size(), nullptr, 10);
}

inline Result<std::vector<pid_t>> other_processes() {
  const auto close_listing = [](DIR* open) { ::closedir(open); };
  const std::unique_ptr<DIR, decltype(close_listing)> listing(::opendir("/proc"));
  if (!listing) return fail(system_error("read", "/proc"));
  std::vector<pid_t> ids;
  const pid_t self = ::getpid();
  while (const dirent* entry = ::readdir(listing.get())) {
    const auto id = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
    if (id > 0 && id != self) ids.push_back(id);
  }
  return ids;
}

inline std::vector<Member> descendants_among(const std::vector<Member>& all) {
  std::vector<Member> found{{.id = ::getpid()}};
  for (std::size_t next = 0; next < found.size() && next <= all.size(); ++next) {
    for (const Member& member : all) {
      if (member.parent == found[next].id) found.push_back(member);
    }
  }
  found.erase(found.begin());
  return found;
}

/// Whether this process is the first of a PID namespace, as it is in a sandbox.
inline bool is_confined() {
  return ::getpid() == 1;
}

inline Result<std::vector<Member>> take_census() {
  TENON_TRY(ids, other_processes());
  std::vector<Member> all;
  for (const pid_t id : ids) {
    const std::string status = process_file(id, "status");
    const auto kibibytes =
        figure(status, "\nRssAnon:") + figure(status, "\nRssShmem:") + figure(status, "\nVmSwap:");
    all.push_back({id, static_cast<pid_t>(figure(status, "\nPPid:")),
                   std::max<std::uint64_t>(1, figure(status, "\nThreads:")), kibibytes << 10});
  }
  return is_confined() ? all : descendants_among(all);
}

/// The number of descendants, or SIZE_MAX if it cannot be told. It is quicker than a census.
inline std::size_t count_descendants() {
  if (is_confined()) return other_processes().map(&std::vector<pid_t>::size).value_or(SIZE_MAX);
  return take_census().map(&std::vector<Member>::size).value_or(SIZE_MAX);
}

/// Counts the pages that a member shares with others, as after a fork, only in part. It is slow.
inline std::uint64_t proportional_memory(const Member& member) {
  const std::string rollup = process_file(member.id, "smaps_rollup");
  if (!contains(rollup, "\nPss_Anon:")) return member.memory_bytes;
  return (figure(rollup, "\nPss_Anon:") + figure(rollup, "\nPss_Shmem:") + figure(rollup, "\nSwapPss:"))
         << 10;
}

/// Sends SIGKILL to them all. Outside a sandbox it can miss one that is just being forked.
inline void kill_descendants() {
  if (is_confined()) {
    ::kill(-1, SIGKILL);
    return;
  }
  for (const Member& member : take_census().value_or(std::vector<Member>())) ::kill(member.id, SIGKILL);
}

}  // namespace tenon::confinement
