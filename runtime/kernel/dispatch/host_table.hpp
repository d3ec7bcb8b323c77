// The host's side of the C ABI.
#pragma once

#include "tenon/abi.h"

namespace tenon::runtime {

/// For a module. Set its context to the Running.
tenon_host host_table();

/// For the program that runs the host: only log, call, start and cancel. Set its context to the Door.
tenon_host door_table();

}  // namespace tenon::runtime
