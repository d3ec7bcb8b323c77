// The key that `mcp serve --http` makes for its clients.
#pragma once

#include "tenon/instance.hpp"

namespace tenon::mcp {

struct OwnKey {
  std::string secret;
  /// Only its owner can read it. Without it, the next start makes another key.
  std::filesystem::path file;
};

/// One for each project. It is kept, so that a client's settings outlast a restart.
Result<OwnKey> own_key(const Instance& instance);

}  // namespace tenon::mcp
