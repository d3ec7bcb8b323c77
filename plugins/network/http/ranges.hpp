// Which addresses are public. These functions do no I/O.
#pragma once

#include <sys/socket.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tenon::http {

/// An IPv6 address, or an IPv4 one as ::ffff:a.b.c.d.
using Ip = std::array<std::uint8_t, 16>;

/// In any spelling that a resolver takes, such as 0x7f.1 and [::1%eth0]. Nothing for a name.
std::optional<Ip> ip_in(std::string_view host);
std::optional<Ip> ip_in(const sockaddr& address);
/// As in a URL.
std::string ip_text(const Ip& ip);

// These say what it is if it is not public, such as "a loopback address", and are empty otherwise.

std::string_view range_of(const Ip& ip);
/// By its spelling alone. `host` is in lower case.
std::string_view range_of_host(std::string_view host);

}  // namespace tenon::http
