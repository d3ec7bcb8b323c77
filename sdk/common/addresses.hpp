#include "ranges.hpp"

#include <arpa/inet.h>

#include <cstring>

#include "tenon/support/text.hpp"

namespace tenon::http {
namespace {

struct Range {
  const char* start;
  int bits;
  std::string_view what;
};

constexpr std::string_view private_range = "a private address";
constexpr std::string_view reserved_range = "a reserved address";

/// From IANA's registries of special-purpose addresses. The first that holds counts.
constexpr std::array special_ranges{
    Range{"0.0.0.0", 8, "an address of this machine"},
    Range{"10.0.0.0", 8, private_range},
    Range{"100.64.0.0", 10, private_range},
    Range{"127.0.0.0", 8, "a loopback address"},
    Range{"168.63.129.16", 32, "a cloud's own address"},
    Range{"169.254.0.0", 16, "a link-local address"},
    Range{"172.16.0.0", 12, private_range},
    Range{"192.0.0.0", 24, reserved_range},
    Range{"192.0.2.0", 24, reserved_range},
    Range{"192.88.99.0", 24, reserved_range},
    Range{"192.168.0.0", 16, private_range},
    Range{"198.18.0.0", 15, reserved_range},
    Range{"198.51.100.0", 24, reserved_range},
    Range{"203.0.113.0", 24, reserved_range},
    Range{"224.0.0.0", 4, "a multicast address"},
    Range{"240.0.0.0", 4, reserved_range},
    Range{"0.0.0.0", 0, ""},
    Range{"::", 128, "an address of this machine"},
    Range{"::1", 128, "a loopback address"},
    Range{"2001::", 23, reserved_range},
    Range{"2001:db8::", 32, reserved_range},
    Range{"3fff::", 20, reserved_range},
    Range{"2000::", 3, ""},
    Range{"fc00::", 7, private_range},
    Range{"fe80::", 10, "a link-local address"},
    Range{"ff00::", 8, "a multicast address"},
};

Ip mapped(const void* four_bytes) {
  Ip ip{};
  ip[10] = ip[11] = 0xFF;
  std::memcpy(&ip[12], four_bytes, 4);
  return ip;
}

bool lies_within(const Ip& ip, const char* start, int bits) {
  const Ip first = ip_in(start).value_or(Ip());
  if (!contains(start, ":")) bits += 96;
  for (int bit = 0; bit < bits; ++bit) {
    if (((ip[bit / 8] ^ first[bit / 8]) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

}  // namespace

std::optional<Ip> ip_in(std::string_view host) {
  const std::string bare(trim(host.substr(0, host.find('%')), "[]."));
  if (in_addr four{}; ::inet_aton(bare.c_str(), &four) != 0) return mapped(&four);
  if (Ip ip{}; ::inet_pton(AF_INET6, bare.c_str(), ip.data()) == 1) return ip;
  return std::nullopt;
}

std::optional<Ip> ip_in(const sockaddr& address) {
  if (address.sa_family == AF_INET) return mapped(&reinterpret_cast<const sockaddr_in&>(address).sin_addr);
  if (address.sa_family != AF_INET6) return std::nullopt;
  Ip ip{};
  std::memcpy(ip.data(), &reinterpret_cast<const sockaddr_in6&>(address).sin6_addr, ip.size());
  return ip;
}

std::string ip_text(const Ip& ip) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (lies_within(ip, "0.0.0.0", 0)) return ::inet_ntop(AF_INET, &ip[12], text.data(), text.size());
  return concat('[', ::inet_ntop(AF_INET6, ip.data(), text.data(), text.size()), ']');
}

std::string_view range_of(const Ip& ip) {
  // NAT64 and 6to4 lead to the IPv4 address within.
  if (lies_within(ip, "64:ff9b::", 96)) return range_of(mapped(&ip[12]));
  if (lies_within(ip, "2002::", 16)) return range_of(mapped(&ip[2]));
  for (const auto& [start, bits, what] : special_ranges) {
    if (lies_within(ip, start, bits)) return what;
  }
  return reserved_range;
}

std::string_view range_of_host(std::string_view host) {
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

}  // namespace tenon::http
