#include "wire/dialing.hpp"

#include <netdb.h>

#include <future>

#include "common/broker_link.hpp"

namespace tenon::network {
namespace {

Result<std::vector<Ip>> ask_the_resolver(const std::string& host) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int fault = ::getaddrinfo(host.c_str(), nullptr, &wanted, &first); fault != 0)
    return fail(Code::not_found, concat("its name cannot be looked up: ", ::gai_strerror(fault)));
  const Owned<addrinfo> found(first, ::freeaddrinfo);
  std::vector<Ip> addresses;
  for (const addrinfo* it = first; it != nullptr; it = it->ai_next)
    addresses.push_back(ip_in(*it->ai_addr).value_or(Ip()));
  return addresses;
}

sockaddr_in6 six_at(const Ip& ip, std::uint16_t port) {
  sockaddr_in6 address{.sin6_family = AF_INET6, .sin6_port = htons(port)};
  std::memcpy(&address.sin6_addr, ip.data(), ip.size());
  return address;
}

template <class Address>
Result<std::unique_ptr<Stream>> connect(Descriptor socket, const Address& address, const Deadline& deadline,
                                        const Wakeup& gone) {
  auto stream = std::make_unique<Stream>(std::move(socket), gone);
  int fault =
      ::connect(stream->descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0
          ? 0
          : errno;
  if (fault == EINPROGRESS) {
    TENON_CHECK(stream->wait_for(POLLOUT, deadline));
    socklen_t size = sizeof fault;
    ::getsockopt(stream->descriptor(), SOL_SOCKET, SO_ERROR, &fault, &size);
  }
  if (fault != 0) return fail(Code::unavailable, lower_case(std::generic_category().message(fault)));
  return stream;
}

}  // namespace

Result<std::vector<Ip>> look_up(const std::string& host, const Wakeup& gone) {
  if (const auto ip = ip_in(host)) return std::vector{*ip};
  // By RFC 6761 these are this machine, whatever a resolver says.
  if (concat('.', trim(host, ".")).ends_with(".localhost"))
    return std::vector{*ip_in("127.0.0.1"), *ip_in("::1")};
  // The resolver cannot be interrupted, so it gets a thread that nobody waits for.
  const auto answered = std::make_shared<Wakeup>();
  std::packaged_task<Result<std::vector<Ip>>()> task([host] { return ask_the_resolver(host); });
  auto answer = task.get_future();
  std::thread([answered, work = std::move(task)]() mutable {
    work();
    answered->raise();
  }).detach();
  std::array<pollfd, 2> watched{{{answered->descriptor(), POLLIN}, {gone.descriptor(), POLLIN}}};
  wait_for_any(watched);
  return watched[0].revents != 0 ? answer.get() : fail(Code::cancelled, "the sandbox has ended");
}

Result<std::unique_ptr<Stream>> dial(const std::vector<Ip>& addresses, std::uint16_t port,
                                     const Wakeup& gone) {
  Result<std::unique_ptr<Stream>> stream = fail(Code::not_found, "it has no address");
  for (const Ip& ip : addresses) {
    // A machine whose IPv6 leads nowhere must not wait long for that.
    const Deadline deadline(std::chrono::seconds(&ip == &addresses.back() ? 30 : 2));
    if (is_four_bytes(ip)) {
      sockaddr_in address = loopback_at(port);
      std::memcpy(&address.sin_addr, &ip[12], 4);
      stream = connect(new_tcp_socket(), address, deadline, gone);
    } else {
      stream = connect(new_tcp_socket(AF_INET6), six_at(ip, port), deadline, gone);
    }
    if (stream || stream.error().code == Code::cancelled) break;
  }
  return stream;
}

Result<std::unique_ptr<Stream>> dial_inside(Descriptor socket, std::uint16_t port, const Wakeup& gone) {
  const Deadline deadline(std::chrono::seconds(30));
  int family = AF_INET;
  socklen_t size = sizeof family;
  ::getsockopt(socket.get(), SOL_SOCKET, SO_DOMAIN, &family, &size);
  if (family == AF_INET) return connect(std::move(socket), loopback_at(port), deadline, gone);
  auto stream = connect(Descriptor(::fcntl(socket.get(), F_DUPFD_CLOEXEC, 0)),
                        six_at(*ip_in("127.0.0.1"), port), deadline, gone);
  if (stream) return stream;
  // This makes the socket as new.
  const sockaddr nowhere{AF_UNSPEC};
  std::ignore = ::connect(socket.get(), &nowhere, sizeof nowhere);
  return connect(std::move(socket), six_at(*ip_in("::1"), port), deadline, gone);
}

}  // namespace tenon::network
