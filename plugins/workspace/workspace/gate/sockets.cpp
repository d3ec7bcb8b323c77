#include "gate/sockets.hpp"

#include <netdb.h>
#include <sys/ioctl.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <sys/un.h>

#include <thread>

#include "common/broker_link.hpp"
#include "tenon/support/number.hpp"
#include "tenon/support/process.hpp"

namespace tenon::workspace {
namespace {

/// A caller that is killed leaves its thread waiting.
constexpr int most_waiting_connections = 1024;
constexpr std::size_t start_of_name = offsetof(sockaddr_un, sun_path);

struct SocketAddress {
  sockaddr_storage bytes{};
  socklen_t size = 0;

  /// From the arguments of bind() or connect().
  static std::optional<SocketAddress> read(const SystemCall& call, const Requester& requester) {
    SocketAddress address{.size = static_cast<socklen_t>(call.values[2])};
    errno = EINVAL;
    if (address.size > sizeof address.bytes ||
        !requester.read(call.values[1], {reinterpret_cast<char*>(&address.bytes), address.size}))
      return std::nullopt;
    return address;
  }

  static SocketAddress of_file(const Descriptor& file) {
    SocketAddress address{{.ss_family = AF_UNIX}, sizeof(sockaddr_un)};
    path_of(file).copy(reinterpret_cast<char*>(&address.bytes) + start_of_name,
                       sizeof(sockaddr_un::sun_path) - 1);
    return address;
  }

  /// Empty unless it is a Unix socket's. An abstract one starts with a NUL byte.
  std::string unix_name() const {
    if (bytes.ss_family != AF_UNIX || size <= start_of_name) return {};
    std::string name(reinterpret_cast<const char*>(&bytes) + start_of_name, size - start_of_name);
    return name[0] == '\0' ? name : name.substr(0, name.find('\0'));
  }
};

struct stat status_of(const Descriptor& file) {
  struct stat status{};
  ::fstat(file.get(), &status);
  return status;
}

/// All that the sandbox shares with the user is mounted read-only.
bool is_on_a_private_mount(const Descriptor& file) {
  struct statvfs mount{};
  return ::fstatvfs(file.get(), &mount) == 0 && (mount.f_flag & ST_RDONLY) == 0;
}

/// What to tell of a connection of TCP that has met `cause`, if the sandbox is why.
std::optional<Reversal> dead_end_at(const Descriptor& socket, const SocketAddress& to, int cause) {
  int type = 0;
  socklen_t size = sizeof type;
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  if (to.bytes.ss_family == AF_UNIX || ::getsockopt(socket.get(), SOL_SOCKET, SO_TYPE, &type, &size) != 0 ||
      type != SOCK_STREAM ||
      ::getnameinfo(reinterpret_cast<const sockaddr*>(&to.bytes), to.size, host.data(), host.size(),
                    port.data(), port.size(), NI_NUMERICHOST | NI_NUMERICSERV) != 0)
    return std::nullopt;
  if (cause == ENETUNREACH) {
    return Reversal{"", concat("the sandbox has no route to ", host.data()),
                    concat("Have the program use the proxy in $https_proxy, or SOCKS 5 at 127.0.0.1:",
                           network::proxy_port, '.')};
  }
  // On a loopback the refusal is there at once, also for a socket that does not wait.
  pollfd state{socket.get(), POLLOUT};
  const bool refused = cause == ECONNREFUSED ||
                       (cause == EINPROGRESS && ::poll(&state, 1, 0) > 0 && (state.revents & POLLERR) != 0);
  if (!refused || std::string_view(host.data()) != "127.0.0.1" ||
      !network::is_taken(parse_number<std::uint16_t>(port.data()).value_or(0)))
    return std::nullopt;
  const std::string name = concat("127.0.0.1:", port.data());
  return Reversal{"", concat(name, " was refused: the sandbox has a loopback of its own"),
                  concat("To open that port of the machine, the user can run `tenon web allow ", name, "`.")};
}

}  // namespace

void Connector::tell_dead_end() {
  const std::scoped_lock own(shared_->mutex);
  if (const auto found = std::exchange(shared_->dead_end, std::nullopt))
    rules_.note_refusal("a connection", *found);
}

void Connector::note_binding(const SystemCall& call, const Requester& requester) {
  const auto address = SocketAddress::read(call, requester);
  // Without a name, the kernel picks an abstract one.
  if (!address || address->bytes.ss_family != AF_UNIX || address->unix_name().c_str()[0] != '\0') return;
  const Descriptor socket = requester.copy_of_descriptor(static_cast<int>(call.values[0]));
  const struct stat status = status_of(socket);
  if (!S_ISSOCK(status.st_mode)) return;
  if (constexpr std::size_t most_kept = 65536; own_abstract_.size() == most_kept)
    own_abstract_.erase(own_abstract_.begin());
  own_abstract_.insert(status.st_ino);
}

void Connector::note_file(const Descriptor& folder, const std::string& name) {
  std::erase_if(own_files_, [](const Descriptor& file) { return status_of(file).st_nlink == 0; });
  if (constexpr std::size_t most_kept = 256; own_files_.size() == most_kept)
    own_files_.erase(own_files_.begin());
  own_files_.emplace_back(::openat(folder.get(), name.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
}

Descriptor Connector::admit_file(const std::string& path, const Requester& requester) {
  const auto whole = requester.absolute(AT_FDCWD, path);
  const auto route = whole ? requester.follow(*whole, true) : std::nullopt;
  Descriptor file = route ? requester.open(route->path, O_PATH) : Descriptor();
  if (!file) return file;
  const struct stat status = status_of(file);
  const auto is_same = [&](const Descriptor& own) {
    const struct stat known = status_of(own);
    return known.st_dev == status.st_dev && known.st_ino == status.st_ino;
  };
  if (!S_ISSOCK(status.st_mode) || is_on_a_private_mount(file) || has(opened_, route->path) ||
      std::ranges::any_of(own_files_, is_same))
    return file;
  const std::string shown = rules_.shown(route->path);
  rules_.note_refusal("a socket",
                      {"", concat(shown, " is the socket of a program outside the sandbox"),
                       "Start that program here. A socket outside the project opens when the user lists "
                       "its own path under workspace.writable, or a module's manifest names it."});
  file.close();
  errno = EACCES;
  return file;
}

/// A sandbox with the network shares these names with the desktop's buses.
int Connector::admit_abstract(std::string name, pid_t thread) const {
  // The columns are Num, RefCount, Protocol, Flags, Type, St, Inode and Path.
  constexpr std::size_t columns_before_path = 7;
  constexpr std::string_view accepts_connections = "00010000";
  std::ranges::replace(name, '\0', '@');
  const std::string table = read_file(concat("/proc/", thread, "/net/unix")).value_or("");
  int verdict = ECONNREFUSED;
  for (std::string_view line : split(table, '\n')) {
    std::array<std::string_view, columns_before_path> columns;
    for (auto& column : columns) {
      line.remove_prefix(std::min(line.size(), line.find_first_not_of(' ')));
      column = line.substr(0, line.find(' '));
      line.remove_prefix(std::min(line.size(), column.size() + 1));
    }
    if (line != name || columns[3] != accepts_connections) continue;
    if (!own_abstract_.contains(parse_number<std::uint64_t>(columns.back()).value_or(0))) return EPERM;
    verdict = 0;
  }
  return verdict;
}

Answer Connector::connect(const seccomp_notif& notice, const SystemCall& call, const Requester& requester) {
  Descriptor socket = requester.copy_of_descriptor(static_cast<int>(call.values[0]));
  auto address = socket ? SocketAddress::read(call, requester) : std::nullopt;
  if (!address) return Answer::failure();
  Descriptor file;
  if (const std::string name = address->unix_name(); name.starts_with('\0')) {
    if (const int cause = admit_abstract(name, static_cast<pid_t>(notice.pid))) return Answer::failure(cause);
  } else if (!name.empty()) {
    file = admit_file(name, requester);
    if (!file) return Answer::failure();
    address = SocketAddress::of_file(file);
  }
  if (!listener_.is_waiting(notice)) return Answer::failure(ESRCH);
  if (!shared_->listener) shared_->listener = Descriptor(::fcntl(listener_.descriptor(), F_DUPFD_CLOEXEC, 0));
  if (!shared_->listener) return Answer::failure();
  if (shared_->waiting >= most_waiting_connections) return Answer::failure(EAGAIN);
  // Whether the socket blocks is the caller's to change at any moment, and the gate must never wait.
  auto attempt = [shared = shared_, id = notice.id, socket = std::move(socket), file = std::move(file),
                  to = *address]() mutable {
    const bool made = ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&to.bytes), to.size) == 0;
    seccomp_notif_resp response{.id = id, .error = made ? 0 : -errno};
    if (auto dead_end = made ? std::nullopt : dead_end_at(socket, to, errno)) {
      const std::scoped_lock own(shared->mutex);
      if (!shared->dead_end) shared->dead_end = std::move(dead_end);
    }
    // So that the caller's close is the last.
    socket.close();
    file.close();
    ::ioctl(shared->listener.get(), SECCOMP_IOCTL_NOTIF_SEND, &response);
    --shared->waiting;
  };
  try {
    ++shared_->waiting;
    std::thread(std::move(attempt)).detach();
  } catch (const std::system_error&) {
    --shared_->waiting;
    return Answer::failure(EAGAIN);
  }
  return {Answer::Kind::later};
}

Answer Connector::make_pair(const seccomp_notif& notice, const SystemCall& call,
                            const Requester& requester) const {
  const auto type = static_cast<int>(call.values[1]);
  std::array<int, 2> numbers{};
  if (!requester.read(call.values[3], {reinterpret_cast<char*>(numbers.data()), sizeof numbers}))
    return Answer::failure();
  const auto ends = make_sockets(SOCK_SEQPACKET | (type & SOCK_NONBLOCK));
  if (!ends) return Answer::failure(ENFILE);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    seccomp_notif_addfd addition{.id = notice.id,
                                 .srcfd = static_cast<std::uint32_t>(ends->at(i).get()),
                                 .newfd_flags = (type & SOCK_CLOEXEC) != 0 ? O_CLOEXEC : 0U};
    numbers.at(i) = ::ioctl(listener_.descriptor(), SECCOMP_IOCTL_NOTIF_ADDFD, &addition);
    if (numbers.at(i) < 0) return Answer::failure();
  }
  const iovec ours{numbers.data(), sizeof numbers};
  const iovec theirs{std::bit_cast<void*>(call.values[3]), sizeof numbers};
  return Answer::like(::process_vm_writev(static_cast<pid_t>(notice.pid), &ours, 1, &theirs, 1, 0));
}

}  // namespace tenon::workspace
