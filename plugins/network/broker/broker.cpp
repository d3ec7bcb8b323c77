#include "broker.hpp"

#include <sys/resource.h>

#include <csignal>

#include "common/broker_link.hpp"
#include "connection.hpp"
#include "wire/dialing.hpp"
#include "wire/relay.hpp"

namespace tenon::network {
namespace {

/// Of one sandbox. More wait to be accepted.
constexpr int most_connections = 1024;

/// A connection takes two descriptors, and the usual limit is 1,024.
void allow_more_descriptors() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 1 << 16));
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

Result<SecretHosts> secrets_of(const Instance& instance, const std::optional<SecretHosts>& own) {
  if (instance.setting("secrets").empty() || (own && own->empty())) return {};
  TENON_TRY(all, instance.use(secrets::list));
  std::erase_if(all, [&](const auto& secret) { return own && !own->contains(secret.first); });
  return all;
}

bool is_listening(const Descriptor& socket) {
  int listens = 0;
  socklen_t size = sizeof listens;
  return ::getsockopt(socket.get(), SOL_SOCKET, SO_ACCEPTCONN, &listens, &size) == 0 && listens != 0;
}

}  // namespace

struct Listener {
  Descriptor socket;
  std::uint16_t port = 0;
  /// It listens on this machine, and leads to that port inside.
  bool published = false;
};

/// A client and its sockets.
struct Broker::Station {
  Station(const Instance& instance, const HostLists& lists, const Attaching& given, SecretHosts secrets)
      : client(instance, lists, given, std::move(secrets)), link(::fcntl(given.link, F_DUPFD_CLOEXEC, 0)) {}

  Client client;
  Descriptor link;
  std::atomic<int> connections = 0;
  std::atomic<bool> ended = false;
  Wakeup changed;

  std::mutex mutex;
  std::vector<Listener> listeners;
  /// Connections to published ports, each waiting for a socket from inside.
  std::deque<Listener> visitors;
};

Broker::Broker(Instance& instance) : instance_(instance), lists_(instance) {}

Broker::~Broker() {
  closing_.raise();
}

std::shared_ptr<Broker::Station> Broker::station_named(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const auto found = stations_.find(name);
  return found == stations_.end() ? nullptr : found->second;
}

Result<Attached> Broker::attach(const Attaching& given) {
  if (given.process != ::getpid())
    return fail(Code::unavailable, "the broker must run in the host's process",
                "Take it and the sandbox off modules.workers.");
  allow_more_descriptors();
  TENON_TRY(secrets, secrets_of(instance_, given.secrets));
  Attached attached;
  for (const auto& [name, hosts] : secrets) attached.secrets.push_back(name);
  const auto station = std::make_shared<Station>(instance_, lists_, given, std::move(secrets));
  if (!station->link) return fail(system_error("copy", "the link to the sandbox"));
  if (!attached.secrets.empty()) attached.authorities = station->client.authority().trusted_pem();
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(stations_,
                  [](const auto& it) { return it.second->ended && !it.second->client.has_notices(); });
    stations_.emplace(given.name, station);
  }
  threads_.post([this, station] { accept_for(station); });
  return attached;
}

Result<News> Broker::consult(const Consulting& given, const CallInfo& caller) {
  const auto station = station_named(given.name);
  return station ? station->client.consult(given, caller) : News();
}

Result<std::uint16_t> Broker::publish(const Publishing& given) {
  const auto station = station_named(given.name);
  if (!station) return fail(Code::not_found, "that sandbox has ended");
  auto listener = listen_on_loopback(given.port);
  if (!listener) listener = listen_on_loopback(0);
  TENON_CHECK(listener);
  sockaddr_in address{};
  socklen_t size = sizeof address;
  ::getsockname(listener->get(), reinterpret_cast<sockaddr*>(&address), &size);
  const std::scoped_lock lock(station->mutex);
  station->listeners.push_back({std::move(*listener), given.port, true});
  station->changed.raise();
  return ntohs(address.sin_port);
}

void Broker::run(const std::shared_ptr<Station>& station, std::function<void()> connection) {
  ++station->connections;
  threads_.post([this, station, work = std::move(connection)] {
    // splice() and OpenSSL would raise it.
    sigset_t broken{};
    ::sigaddset(&broken, SIGPIPE);
    ::pthread_sigmask(SIG_BLOCK, &broken, nullptr);
    try {
      work();
    } catch (...) {
      instance_.log_warning("a connection failed: ", current_error().message);
    }
    if (station->connections-- >= most_connections) station->changed.raise();
  });
}

void Broker::serve(const std::shared_ptr<Station>& station, Descriptor connection, std::uint16_t port) {
  run(station, [&client = station->client, socket = std::make_shared<Descriptor>(std::move(connection)),
                port] { serve_connection(client, std::move(*socket), port); });
}

void Broker::take_message(const std::shared_ptr<Station>& station) {
  Listener sent;
  if (receive_with_descriptor(station->link.get(), {&sent.port, sizeof sent.port}, sent.socket) <= 0)
    return station->link.close();
  const std::scoped_lock lock(station->mutex);
  if (sent.port != 0 && is_listening(sent.socket)) return station->listeners.push_back(std::move(sent));
  if (sent.port != 0) {
    if (station->connections < most_connections) serve(station, std::move(sent.socket), sent.port);
    return;
  }
  if (station->visitors.empty()) return;
  const auto ends = std::make_shared<std::pair<Listener, Descriptor>>(std::move(station->visitors.front()),
                                                                      std::move(sent.socket));
  station->visitors.pop_front();
  run(station, [&gone = station->client.gone(), ends] {
    Stream visitor(std::move(ends->first.socket), gone);
    if (const auto inner = dial_inside(std::move(ends->second), ends->first.port, gone))
      std::ignore = tunnel(**inner, visitor);
  });
}

void Broker::accept_waiting(const std::shared_ptr<Station>& station) {
  const std::scoped_lock lock(station->mutex);
  for (const Listener& listener : station->listeners) {
    while (station->connections < most_connections) {
      Descriptor socket(::accept4(listener.socket.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
      if (!socket && errno == EMFILE) std::this_thread::sleep_for(std::chrono::milliseconds(10));
      if (!socket) break;
      if (!listener.published) {
        serve(station, std::move(socket), listener.port);
      } else if (::send(station->link.get(), "", 1, MSG_DONTWAIT | MSG_NOSIGNAL) == 1) {
        station->visitors.push_back({std::move(socket), listener.port});
      }
    }
  }
}

void Broker::accept_for(const std::shared_ptr<Station>& station) {
  for (bool closing = false; station->link && !closing;) {
    std::vector<pollfd> watched{{station->link.get(), POLLIN},
                                {closing_.descriptor(), POLLIN},
                                {station->changed.descriptor(), POLLIN}};
    if (const std::scoped_lock lock(station->mutex); station->connections < most_connections) {
      for (const Listener& listener : station->listeners) watched.push_back({listener.socket.get(), POLLIN});
    }
    wait_for_any(watched);
    if (watched[2].revents != 0) station->changed.clear();
    if (watched[0].revents != 0) take_message(station);
    // A command may have connected and sent all that it had just before its end.
    accept_waiting(station);
    closing = watched[0].revents == 0 && watched[1].revents != 0;
  }
  station->client.end();
  const std::scoped_lock lock(station->mutex);
  station->listeners.clear();
  station->visitors.clear();
  station->ended = true;
}

}  // namespace tenon::network
