// The host's side of the C ABI. A table's context is its Door.
#pragma once

#include "tenon/abi.h"

namespace tenon::runtime {

/// For a module.
tenon_host host_table();

/// For the program that runs the host: only log, call, start and cancel.
tenon_host door_table();

}  // namespace tenon::runtime
