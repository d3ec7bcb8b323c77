#include "reach.hpp"

#include <netdb.h>

namespace tenon::http {
namespace {

bool environment_names_a_proxy() {
  return std::ranges::any_of(std::array{"http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"},
                             [](const char* name) {
                               const char* value = std::getenv(name);
                               return value != nullptr && *value != '\0';
                             });
}

}  // namespace

Judgement judge(const Address& address, const Reach& reach) {
  for (std::uint32_t i = 0; i < reach.allow_hosts.size(); ++i) {
    if (is_listed_as(address.host, address.port_number(), reach.allow_hosts[i]))
      return {true, concat(address.origin, " is listed"), i};
  }
  const auto what = range_of_host(address.host);
  if (!what.empty()) return {false, out_of_reach(address, what).message};
  return {true, concat(address.origin,
                       ip_in(address.host) ? " is public" : " is allowed while its address is public")};
}

Error out_of_reach(const Address& address, std::string_view what) {
  return {Code::forbidden, concat(address.origin, " is refused, as it is ", what), "Use a public address.",
          ErrorDetail{std::string(address_out_of_reach)}};
}

Result<std::optional<Ip>> address_for_proxy(const Address& address) {
  if (!environment_names_a_proxy()) return std::nullopt;
  if (const auto ip = ip_in(address.host)) return ip;
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int fault = ::getaddrinfo(address.host.c_str(), nullptr, &wanted, &first); fault != 0) {
    return fail(Code::unavailable, concat("cannot look up ", address.host, ": ", ::gai_strerror(fault)),
                "Behind a proxy too, this machine must resolve a name, or the host must be listed.");
  }
  const Owned<addrinfo> found(first, ::freeaddrinfo);
  std::optional<Ip> chosen;
  for (const addrinfo* it = first; it != nullptr; it = it->ai_next) {
    const auto ip = ip_in(*it->ai_addr).value_or(Ip());
    if (const auto what = range_of(ip); !what.empty()) return fail(out_of_reach(address, what));
    // Not every proxy reaches IPv6.
    if (!chosen || it->ai_family == AF_INET) chosen = ip;
  }
  return chosen;
}

}  // namespace tenon::http
