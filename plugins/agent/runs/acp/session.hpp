// One session of an editor's, which is a thread. It has a host of its own, in its project.
#pragma once

#include "flags.hpp"

namespace tenon::acp {

/// Serves the messages on stdin, until that ends.
Result<> serve_session(const std::string& id, const runs::RunFlags& flags, Call& call);

}  // namespace tenon::acp
