#include "gate/landlocked.hpp"

#include <sys/ioctl.h>

#include "common/broker_link.hpp"
#include "disk/paths.hpp"
#include "gate/details.hpp"
#include "tenon/support/number.hpp"

namespace tenon::workspace {
namespace {

/// The port, if connect() names 127.0.0.1. Otherwise errno is what a loopback of its own would have given.
std::optional<std::uint16_t> loopback_port(const SystemCall& call, const Requester& requester) {
  sockaddr_in6 wide{};
  if (!requester.read(call.values[1],
                      {reinterpret_cast<char*>(&wide), std::min<std::size_t>(call.values[2], sizeof wide)}))
    return std::nullopt;
  sockaddr_in narrow{};
  std::memcpy(&narrow, &wide, sizeof narrow);
  const bool is_wide = wide.sin6_family == AF_INET6;
  const std::uint32_t host = !is_wide                                ? narrow.sin_addr.s_addr
                             : IN6_IS_ADDR_V4MAPPED(&wide.sin6_addr) ? wide.sin6_addr.s6_addr32[3]
                                                                     : 0;
  if ((is_wide || narrow.sin_family == AF_INET) && host == htonl(INADDR_LOOPBACK))
    return ntohs(narrow.sin_port);
  errno = is_wide && IN6_IS_ADDR_LOOPBACK(&wide.sin6_addr) ? ECONNREFUSED : ENETUNREACH;
  return std::nullopt;
}

/// The two ends of a new connection of TCP, since programs set options that a Unix socket would refuse.
std::optional<std::array<Descriptor, 2>> connected_pair() {
  const auto listener = network::listen_on_loopback(0);
  Descriptor near(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{};
  socklen_t size = sizeof address;
  auto* const name = reinterpret_cast<sockaddr*>(&address);
  if (!listener || ::getsockname(listener->get(), name, &size) != 0 ||
      ::connect(near.get(), name, size) != 0 || ::getsockname(near.get(), name, &size) != 0)
    return std::nullopt;
  // Another process may have come first.
  for (pollfd waiting{listener->get(), POLLIN}; ::poll(&waiting, 1, 1000) > 0;) {
    sockaddr_in peer{};
    Descriptor far(
        ::accept4(listener->get(), reinterpret_cast<sockaddr*>(&peer), &size, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!far) break;
    if (peer.sin_port == address.sin_port && peer.sin_addr.s_addr == address.sin_addr.s_addr)
      return std::array{std::move(near), std::move(far)};
  }
  return std::nullopt;
}

std::optional<unsigned> flags_of_descriptor(pid_t thread, int number) {
  const std::string facts = confinement::process_file(thread, concat("fdinfo/", number));
  for (const auto line : split(facts, '\n')) {
    if (constexpr std::string_view label = "flags:"; line.starts_with(label))
      return parse_number<unsigned>(trim(line.substr(label.size())), 8);
  }
  return std::nullopt;
}

}  // namespace

Landlocked::Landlocked(const landlock::Confined& confined)
    : sights_(confined.view),
      network_(confined.network),
      broker_(::fcntl(confined.broker, F_DUPFD_CLOEXEC, 0)),
      ports_(confined.ports) {
  ports_.push_back(network::proxy_port);
}

Answer Landlocked::alter(const Listener& listener, const seccomp_notif& notice, const SystemCall& call,
                         const Requester& requester) const {
  const auto whole = requester.path_for(call.first, call.flags);
  const auto route =
      whole ? requester.follow(*whole, call.first.address && (call.flags & AT_SYMLINK_NOFOLLOW) == 0)
            : std::nullopt;
  if (!route) return Answer::failure();
  // Root owns the devices that may be written.
  if (route->nameless || sights_.of(route->path) != landlock::Sight::write || lies_in(route->path, "/dev"))
    return Answer::failure(EROFS);
  const auto details = Details::read(call, requester);
  if (!details) return Answer::failure();
  if (!listener.is_waiting(notice)) return Answer::failure(ESRCH);
  return Answer::like(details->apply(route->folder, leaf_of(route->path)));
}

Answer Landlocked::connect(const Listener& listener, const seccomp_notif& notice, const SystemCall& call,
                           const Requester& requester) const {
  // Its filter lets it make no Unix socket.
  if (network_) return {};
  auto port = loopback_port(call, requester);
  if (!port) return Answer::failure();
  if (!broker_ || !has(ports_, *port)) return Answer::failure(ECONNREFUSED);
  const auto number = static_cast<int>(call.values[0]);
  const auto flags = flags_of_descriptor(requester.thread(), number);
  if (!flags) return Answer::failure(EBADF);
  const auto ends = connected_pair();
  if (!ends) return Answer::failure(EAGAIN);
  const auto& [near, far] = *ends;
  ::fcntl(near.get(), F_SETFL, *flags & O_NONBLOCK);
  if (send_with_descriptor(broker_.get(), {&*port, sizeof *port}, far.get(), MSG_DONTWAIT) < 0)
    return Answer::failure(errno == EAGAIN ? EAGAIN : ECONNREFUSED);
  seccomp_notif_addfd replacement{.id = notice.id,
                                  .flags = SECCOMP_ADDFD_FLAG_SETFD,
                                  .srcfd = static_cast<std::uint32_t>(near.get()),
                                  .newfd = static_cast<std::uint32_t>(number),
                                  .newfd_flags = *flags & O_CLOEXEC};
  return Answer::like(::ioctl(listener.descriptor(), SECCOMP_IOCTL_NOTIF_ADDFD, &replacement));
}

}  // namespace tenon::workspace
