// Which addresses are public, and which hosts a list names. These functions do no I/O.
#pragma once

#include <arpa/inet.h>

#include <array>
#include <cstring>
#include <optional>

#include "tenon/error.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/url.hpp"

namespace tenon {

/// An IPv6 address, or an IPv4 one as ::ffff:a.b.c.d.
using Ip = std::array<std::uint8_t, 16>;

struct AddressRange {
  const char* start;
  int bits;
  std::string_view what;
};

inline constexpr std::string_view private_range = "a private address";
inline constexpr std::string_view reserved_range = "a reserved address";

/// From IANA's registries of special-purpose addresses. The first that holds counts.
inline constexpr std::array special_ranges{
    AddressRange{"0.0.0.0", 8, "an address of this machine"},
    AddressRange{"10.0.0.0", 8, private_range},
    AddressRange{"100.64.0.0", 10, private_range},
    AddressRange{"127.0.0.0", 8, "a loopback address"},
    AddressRange{"168.63.129.16", 32, "a cloud's own address"},
    AddressRange{"169.254.0.0", 16, "a link-local address"},
    AddressRange{"172.16.0.0", 12, private_range},
    AddressRange{"192.0.0.0", 24, reserved_range},
    AddressRange{"192.0.2.0", 24, reserved_range},
    AddressRange{"192.88.99.0", 24, reserved_range},
    AddressRange{"192.168.0.0", 16, private_range},
    AddressRange{"198.18.0.0", 15, reserved_range},
    AddressRange{"198.51.100.0", 24, reserved_range},
    AddressRange{"203.0.113.0", 24, reserved_range},
    AddressRange{"224.0.0.0", 4, "a multicast address"},
    AddressRange{"240.0.0.0", 4, reserved_range},
    AddressRange{"0.0.0.0", 0, ""},
    AddressRange{"::", 128, "an address of this machine"},
    AddressRange{"::1", 128, "a loopback address"},
    AddressRange{"2001::", 23, reserved_range},
    AddressRange{"2001:db8::", 32, reserved_range},
    AddressRange{"3fff::", 20, reserved_range},
    AddressRange{"2000::", 3, ""},
    AddressRange{"fc00::", 7, private_range},
    AddressRange{"fe80::", 10, "a link-local address"},
    AddressRange{"ff00::", 8, "a multicast address"},
};

inline Ip mapped(const void* four_bytes) {
  Ip ip{};
  ip[10] = ip[11] = 0xFF;
  std::memcpy(&ip[12], four_bytes, 4);
  return ip;
}

/// In any spelling that a resolver takes, such as 0x7f.1 and [::1%eth0]. Nothing for a name.
inline std::optional<Ip> ip_in(std::string_view host) {
  const std::string bare(trim(host.substr(0, host.find('%')), "[]."));
  if (in_addr four{}; ::inet_aton(bare.c_str(), &four) != 0) return mapped(&four);
  if (Ip ip{}; ::inet_pton(AF_INET6, bare.c_str(), ip.data()) == 1) return ip;
  return std::nullopt;
}

inline std::optional<Ip> ip_in(const sockaddr& address) {
  if (address.sa_family == AF_INET) return mapped(&reinterpret_cast<const sockaddr_in&>(address).sin_addr);
  if (address.sa_family != AF_INET6) return std::nullopt;
  Ip ip{};
  std::memcpy(ip.data(), &reinterpret_cast<const sockaddr_in6&>(address).sin6_addr, ip.size());
  return ip;
}

inline bool lies_within(const Ip& ip, const char* start, int bits) {
  const Ip first = ip_in(start).value_or(Ip());
  if (!contains(start, ":")) bits += 96;
  for (int bit = 0; bit < std::min(bits, 128); ++bit) {
    if (((ip[bit / 8] ^ first[bit / 8]) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

inline bool is_four_bytes(const Ip& ip) {
  return lies_within(ip, "0.0.0.0", 0);
}

/// As in a URL.
inline std::string ip_text(const Ip& ip) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (is_four_bytes(ip)) return ::inet_ntop(AF_INET, &ip[12], text.data(), text.size());
  return concat('[', ::inet_ntop(AF_INET6, ip.data(), text.data(), text.size()), ']');
}

/// What it is if it is not public, such as "a loopback address". Otherwise it is empty.
inline std::string_view range_of(const Ip& ip) {
  // NAT64 and 6to4 lead to the IPv4 address within.
  if (lies_within(ip, "64:ff9b::", 96)) return range_of(mapped(&ip[12]));
  if (lies_within(ip, "2002::", 16)) return range_of(mapped(&ip[2]));
  for (const auto& [start, bits, what] : special_ranges) {
    if (lies_within(ip, start, bits)) return what;
  }
  return reserved_range;
}

/// The same, by its spelling alone. `host` is in lower case.
inline std::string_view range_of_host(std::string_view host) {
  if (const auto ip = ip_in(host)) return range_of(*ip);
  const auto name = trim(host, ".");
  // It could turn into digits and dots on its way to the resolver.
  if (std::ranges::any_of(name, [](unsigned char letter) { return letter >= 0x80; }))
    return "a name that is not in punycode";
  const auto last = name.substr(name.rfind('.') + 1);
  if (last == "localhost") return "a name of this machine";
  if (last.empty() || std::isdigit(last[0]) != 0 || contains(name, ":")) return "no valid address";
  const bool local =
      last == name || name.ends_with(".home.arpa") ||
      has(std::array{"local", "localdomain", "internal", "lan", "home", "corp", "intranet"}, last);
  return local ? "a name within a private network" : "";
}

/// One bad entry in the settings would stop every command.
inline Result<> check_host_entry(std::string_view entry) {
  const auto it = url::parse_authority(entry.starts_with("*.") ? entry.substr(2) : entry);
  if (it && !has(std::string_view(".-"), it->host.front()) &&
      !(it->port && entry[entry.rfind(':') + 1] == '0') && !entry.starts_with("*.["))
    return {};
  return fail(
      Code::validation, concat("'", printable(entry), "' is not HOST, HOST:PORT or *.DOMAIN"),
      "Leave out the scheme and the path, as in example.org. Write other letters than ASCII in punycode.");
}

/// `entry` is HOST, HOST:PORT or *.DOMAIN.
inline bool is_listed_as(std::string_view host, std::uint16_t port, std::string_view entry) {
  const auto colon = entry.rfind(':');
  const bool has_port =
      colon != std::string_view::npos && (entry.find(':') == colon || entry[colon - 1] == ']');
  if (has_port && entry.substr(colon + 1) != concat(port)) return false;
  const std::string listed = lower_case(has_port ? entry.substr(0, colon) : entry);
  if (const auto ip = ip_in(listed)) return ip == ip_in(host);
  const auto name = trim(host, ".");
  return listed.starts_with("*.") ? name.ends_with(concat('.', trim(listed, "*.")))
                                  : name == trim(listed, ".");
}

/// The same, where `localhost` and 127.0.0.1 are one host, as they are to a sandbox.
inline bool is_listed_by_any_name(std::string_view host, std::uint16_t port, std::string_view entry) {
  const bool is_local = trim(host, ".") == "localhost" || ip_in(host) == ip_in("127.0.0.1");
  return is_local ? is_listed_as("localhost", port, entry) || is_listed_as("127.0.0.1", port, entry)
                  : is_listed_as(host, port, entry);
}

inline bool lists_host(const std::vector<std::string>& entries, std::string_view host, std::uint16_t port) {
  return std::ranges::any_of(
      entries, [&](const std::string& entry) { return is_listed_by_any_name(host, port, entry); });
}

}  // namespace tenon
