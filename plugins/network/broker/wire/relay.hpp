// Moves bytes from one connection to another, in constant memory.
#pragma once

#include "common/stand_ins.hpp"
#include "wire/stream.hpp"

namespace tenon::network {

/// Exactly `count` bytes.
Result<> relay(Stream& from, Stream& to, std::uint64_t count);

/// Both ways, until both have ended. With `mask`, secrets are hidden on the way in.
Result<> tunnel(Stream& inner, Stream& outer, const secrets::Exchanger* mask = nullptr);

}  // namespace tenon::network
