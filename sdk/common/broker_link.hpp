// The link between a confined process and the broker. See tenon/contracts/network.hpp.
//
// Each message from inside is a port, with a socket: one that listens there, one connection to there, or with
// the port 0 an unconnected one. Each message from the broker asks for such an unconnected one.
#pragma once

#include <netinet/in.h>
#include <poll.h>

#include <map>

#include "common/descriptor_passing.hpp"
#include "tenon/support/file.hpp"
#include "tenon/support/url.hpp"

namespace tenon::network {

/// Above the ports that the kernel hands out.
inline constexpr std::uint16_t proxy_port = 61080;

inline sockaddr_in loopback_at(std::uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

inline Descriptor new_tcp_socket(int family = AF_INET) {
  return Descriptor(::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

inline Result<Descriptor> listen_on_loopback(std::uint16_t port) {
  Descriptor listener = new_tcp_socket();
  const sockaddr_in address = loopback_at(port);
  if (::bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      ::listen(listener.get(), SOMAXCONN) == 0)
    return listener;
  return fail(system_error("listen on", concat("port ", port)));
}

/// Whether a program listens on that port of this loopback.
inline bool is_taken(std::uint16_t port) {
  const Descriptor probe = new_tcp_socket();
  const sockaddr_in address = loopback_at(port);
  const int despite_old_connections = 1;
  ::setsockopt(probe.get(), SOL_SOCKET, SO_REUSEADDR, &despite_old_connections,
               sizeof despite_old_connections);
  return ::bind(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
         errno == EADDRINUSE;
}

/// Of HOST:PORT entries, the ports of this machine. A confined process reaches them at the same address.
inline std::vector<std::uint16_t> machine_ports(const std::vector<std::string>& entries) {
  std::vector<std::uint16_t> ports;
  for (const std::string& entry : entries) {
    const auto it = url::parse_authority(entry);
    if (it && it->port && (it->host == "127.0.0.1" || it->host == "localhost") && *it->port != proxy_port &&
        !has(ports, *it->port))
      ports.push_back(*it->port);
  }
  return ports;
}

/// The variables that lead programs to the broker. Their own loopback stays theirs.
inline std::map<std::string, std::string> proxy_environment() {
  const auto proxy = concat("http://127.0.0.1:", proxy_port);
  const auto socks = concat("socks5h://127.0.0.1:", proxy_port);
  const auto java = concat("-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=", proxy_port,
                           " -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=", proxy_port);
  const char* own = "localhost,127.0.0.1,::1,0.0.0.0";
  return {{"http_proxy", proxy},  {"HTTP_PROXY", proxy},
          {"https_proxy", proxy}, {"HTTPS_PROXY", proxy},
          {"no_proxy", own},      {"NO_PROXY", own},
          {"ftp_proxy", socks},   {"NODE_USE_ENV_PROXY", "1"},
          {"GRADLE_OPTS", java},  {"MAVEN_OPTS", java + " -Daether.connector.http.useSystemProperties=true"}};
}

/// Those that name a file of certificate authorities.
inline constexpr std::array authority_variables{"SSL_CERT_FILE",       "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE",
                                                "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO", "PIP_CERT",
                                                "CARGO_HTTP_CAINFO",   "AWS_CA_BUNDLE",  "DENO_CERT"};

/// Of a file of authorities, which may also hold the user's own keys.
inline std::string certificates_in(const std::string& file) {
  constexpr std::string_view first = "-----BEGIN CERTIFICATE-----";
  constexpr std::string_view last = "-----END CERTIFICATE-----";
  const std::string text = read_file(file).value_or("");
  std::string pem;
  for (std::size_t at = 0, end = 0; (end = text.find(last, at = text.find(first, end))) != std::string::npos;)
    pem += concat(std::string_view(text).substr(at, end - at), last, '\n');
  return pem;
}

/// The inner end. It keeps its listeners until they are needed, so that the broker need not even boot.
class InnerLink {
 public:
  /// A port below 1024 takes a capability, so it is left out, and reached through the proxy.
  Result<> open(Descriptor link, std::span<const std::uint16_t> ports) {
    link_ = std::move(link);
    TENON_TRY(proxy, listen_on_loopback(proxy_port));
    listeners_.emplace(proxy_port, std::move(proxy));
    for (const std::uint16_t port : ports) {
      if (auto listener = listen_on_loopback(port)) listeners_.emplace(port, std::move(*listener));
    }
    return {};
  }

  void watch(std::vector<pollfd>& watched) const {
    if (!link_) return;
    watched.push_back({link_.get(), POLLIN});
    for (const auto& [port, listener] : listeners_) watched.push_back({listener.get(), POLLIN});
  }

  /// Takes what watch() added, after a poll.
  void tend(std::span<const pollfd> watched) {
    if (std::ranges::none_of(watched, &pollfd::revents)) return;
    hand_over();
    if (watched.front().revents == 0) return;
    if (char wish = 0; ::recv(link_.get(), &wish, 1, MSG_DONTWAIT) <= 0) return link_.close();
    // One for IPv6 reaches both of the loopback addresses.
    const Descriptor both = new_tcp_socket(AF_INET6);
    both ? send(0, both) : send(0, new_tcp_socket());
  }

  /// Hands the listeners over if a connection waits.
  void look() {
    std::vector<pollfd> watched;
    watch(watched);
    if (!listeners_.empty() && ::poll(watched.data(), watched.size(), 0) > 0) tend(watched);
  }

  void hand_over() {
    for (const auto& [port, listener] : std::exchange(listeners_, {})) send(port, listener);
  }

 private:
  void send(std::uint16_t port, const Descriptor& socket) const {
    send_with_descriptor(link_.get(), {&port, sizeof port}, socket.get(), MSG_DONTWAIT);
  }

  Descriptor link_;
  std::map<std::uint16_t, Descriptor> listeners_;
};

}  // namespace tenon::network
