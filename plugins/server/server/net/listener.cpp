#include "net/listener.hpp"

#include <malloc.h>
#include <sys/resource.h>

#include "common/draining.hpp"
#include "net/connection.hpp"
//
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

namespace tenon::server {
namespace {

/// For the database, the sandboxes, and the connections that are being refused.
constexpr std::size_t spare_descriptors = 1024;
constexpr std::size_t most_refusals = 128;

void make_room_for(std::size_t connections) {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::clamp<rlim_t>(connections + spare_descriptors, limit.rlim_cur, limit.rlim_max);
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

/// glibc makes up to eight heaps a core, and each stays as large as it ever was. As threads come and go,
/// every one of them in time sees the largest request, so the server would seem to leak.
void keep_one_heap_a_core() {
  if (std::getenv("MALLOC_ARENA_MAX") == nullptr)
    ::mallopt(M_ARENA_MAX, static_cast<int>(std::max(1U, std::thread::hardware_concurrency())));
}

void announce_drain(Site& site) {
  const Instance& own = site.call.instance();
  for (const auto stations = site.stations.current(); const Station& it : stations->drain_listeners) {
    const auto heard =
        own.call<void>(drain_kind, it.name, Nothing{}, {.module = it.module, .timeout_ms = 5000});
    if (!heard) own.log_debug("module '", it.module, "' missed the drain: ", heard.error().message);
  }
}

class Listener {
 public:
  explicit Listener(Site& site) : site_(site) {}

  Result<Tcp::endpoint> bind(const url::Authority& address) {
    try {
      const auto host = address.host == "localhost" ? "127.0.0.1" : trim(address.host, "[]");
      const Tcp::endpoint wanted =
          *Tcp::resolver(loop_).resolve(host, concat(*address.port), Tcp::resolver::numeric_service).begin();
      acceptor_ = Tcp::acceptor(loop_, wanted);
      return acceptor_.local_endpoint();
    } catch (const boost::system::system_error& thrown) {
      const bool taken = thrown.code() == asio::error::address_in_use;
      return fail(
          taken ? Code::conflict : Code::unavailable,
          concat("cannot listen on ", address.host, ':', *address.port, ": ", thrown.code().message()),
          taken ? "Stop what listens there, or choose another port."
                : "Name an address of this machine, and a port from 1024 on.");
    }
  }

  void run() {
    const auto watch = site_.call.on_cancel([this] { asio::post(loop_, [this] { begin_drain(); }); });
    accept();
    loop_.run();
  }

 private:
  void accept() {
    acceptor_.async_accept([this](Fault fault, Tcp::socket socket) {
      if (traffic_.draining) return;
      if (fault) return pause_after(fault);
      const auto open = traffic_.connections.size();
      const auto limit = site_.settings.limits.connections;
      if (open < limit + most_refusals)
        std::make_shared<Connection>(site_, traffic_, std::move(socket))->start(open >= limit);
      accept();
    });
  }

  void pause_after(const Fault& fault) {
    if (std::exchange(last_fault_, fault) != fault)
      site_.call.log_warning("cannot accept a connection: ", fault.message());
    timer_.expires_after(std::chrono::milliseconds(100));
    timer_.async_wait([this](Fault /*fault*/) {
      if (!traffic_.draining) accept();
    });
  }

  void begin_drain() {
    traffic_.draining = true;
    acceptor_.close();
    for (Connection* connection : traffic_.connections) connection->drain();
    site_.cancellations.post([&site = site_] { announce_drain(site); });
    await_quiet(Clock::now() + span_of(site_.settings.limits.drain_seconds));
  }

  /// The loop ends when this sets no timer, and the last connection is gone.
  void await_quiet(Clock::time_point until) {
    traffic_.forget_ended();
    if (traffic_.connections.empty() && traffic_.lingering.empty()) return;
    if (Clock::now() >= until) {
      if (!std::exchange(overdue_, true))
        site_.call.log_warning("the calls that outlast server.limits.drainSeconds are cancelled");
      for (Connection* connection : traffic_.connections) connection->cut();
      for (const auto& exchange : traffic_.lingering) exchange->cancel();
    }
    timer_.expires_after(std::chrono::milliseconds(5));
    timer_.async_wait([this, until](Fault /*fault*/) { await_quiet(until); });
  }

  Site& site_;
  Traffic traffic_;
  asio::io_context loop_{1};
  Tcp::acceptor acceptor_{loop_};
  asio::steady_timer timer_{loop_};
  Fault last_fault_;
  bool overdue_ = false;
};

}  // namespace

Result<> run_listener(Site& site, const url::Authority& address) {
  make_room_for(site.settings.limits.connections);
  keep_one_heap_a_core();
  Listener listener(site);
  TENON_TRY(bound, listener.bind(address));
  if (!bound.address().is_loopback())
    site.call.log_warning(
        "other machines can reach it, and it speaks no TLS: put a proxy that does before it");
  site.call.emit({{"type", "listening"}, {"url", concat("http://", address.host, ':', bound.port())}});
  listener.run();
  return {};
}

}  // namespace tenon::server
