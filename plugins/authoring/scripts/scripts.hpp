// The services of tenon/contracts/builds.hpp.
#pragma once

#include "tenon/call.hpp"
#include "tenon/contracts/builds.hpp"

namespace tenon::scripts {

Result<builds::Launch> prepare(const builds::Scripted& module, Call& call);
Result<Json> complete(const builds::Completing& module, Call& call);

}  // namespace tenon::scripts
