// The process of a local server, confined or not.
#pragma once

#include "common/mcp_settings.hpp"
#include "tenon/support/process.hpp"

namespace tenon::mcp {

class Child {
 public:
  Child() = default;
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  virtual ~Child() = default;

  /// It is readable once the process has ended.
  virtual int ended() const = 0;
  /// Leaves nothing of it running. It gives how it ended, which goes on from the server's name.
  virtual std::string stop() = 0;

  bool ends_within(std::chrono::milliseconds patience) const {
    std::array<pollfd, 1> watched{{{ended(), POLLIN}}};
    return wait_for_any(watched, Deadline(patience));
  }
};

/// Its stdin, stdout and stderr.
using Streams = std::array<Descriptor, 3>;
using Spawn = std::function<Result<std::unique_ptr<Child>>(Streams)>;

Result<std::unique_ptr<Child>> spawn_plain(const Instance& instance, const ServerEntry& entry,
                                           Streams streams);

}  // namespace tenon::mcp
