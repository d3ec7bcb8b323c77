// Looking a name up, and connecting. Each wait ends when `gone` is raised.
#pragma once

#include "common/addresses.hpp"
#include "tenon/contracts/network.hpp"
#include "wire/stream.hpp"

namespace tenon::network {

/// In the order in which to try them.
Result<std::vector<Ip>> look_up(const std::string& host, const Wakeup& gone);

/// The first of them that answers.
Result<std::unique_ptr<Stream>> dial(const std::vector<Ip>& addresses, std::uint16_t port,
                                     const Wakeup& gone);

/// For a socket of a sandbox's: connects it to that sandbox's own port.
Result<std::unique_ptr<Stream>> dial_inside(Descriptor socket, std::uint16_t port, const Wakeup& gone);

}  // namespace tenon::network
