#include "connection.hpp"

#include "common/broker_link.hpp"
#include "forwarding.hpp"
#include "protocol/socks.hpp"
#include "wire/relay.hpp"

namespace tenon::network {
namespace {

constexpr char tls_handshake = 0x16;

/// Tunnels all but HTTP and HTTPS for a host that gets a secret.
Result<> join_up(Client& client, Stream& inner, Outbound outer) {
  if (client.secrets_for(outer.to).empty()) return tunnel(inner, *outer.stream);
  // In some protocols the server speaks first.
  std::array<pollfd, 3> watched{{{inner.descriptor(), POLLIN},
                                 {outer.stream->descriptor(), POLLIN},
                                 {client.gone().descriptor(), POLLIN}}};
  if (inner.unread().empty() && outer.stream->unread().empty()) wait_for_any(watched);
  const char first = inner.peek(Deadline(std::chrono::milliseconds(0))).value_or('\0');
  const bool secure = first == tls_handshake;
  // Each usual method of HTTP starts so, and the greeting of SSH does not.
  if (!secure && !has(std::string_view("DGHOP"), first)) return tunnel(inner, *outer.stream);
  auto values = client.values_for(outer.to, secure);
  if (values.empty()) return tunnel(inner, *outer.stream);
  const auto verified = secure ? outer.stream->start_tls(client_of(outer.to.host)) : Result<>();
  if (!verified) {
    client.report(outer.to, fail(verified.error()));
    return fail(verified.error());
  }
  if (secure) TENON_CHECK(inner.start_tls(client.authority().serve_as(outer.to.host)));
  Forwarder(client, inner, std::move(outer), secrets::Exchanger(std::move(values))).serve();
  return {};
}

Result<> serve_socks(Client& client, Stream& inner) {
  TENON_CHECK(socks::read_greeting(inner));
  TENON_CHECK(inner.write(socks::no_authentication));
  const auto to = socks::read_request(inner);
  if (!to) return inner.write(socks::reply(socks::Outcome::unsupported));
  auto outer = reach(client, *to, false);
  if (!outer) {
    const bool refused = outer.error().code == Code::forbidden;
    return inner.write(socks::reply(refused ? socks::Outcome::refused : socks::Outcome::unreachable));
  }
  TENON_CHECK(inner.write(socks::reply(socks::Outcome::connected)));
  return join_up(client, inner, std::move(*outer));
}

Result<> serve_http(Client& client, Stream& inner) {
  const auto request = Forwarder(client, inner).serve();
  if (!request) return {};
  const auto named = url::parse_authority(request->target);
  auto outer = named && named->port.value_or(0) != 0 ? reach(client, {named->host, *named->port}, false)
                                                     : fail(Code::validation, "CONNECT takes HOST:PORT");
  if (!outer) send_error(inner, outer.error());
  TENON_CHECK(outer);
  TENON_CHECK(inner.write("HTTP/1.1 200 Connection established\r\n\r\n"));
  return join_up(client, inner, std::move(*outer));
}

Result<> serve_machine_port(Client& client, Stream& inner, std::uint16_t port) {
  TENON_TRY(outer, reach(client, {"127.0.0.1", port}, false));
  return join_up(client, inner, std::move(outer));
}

}  // namespace

void serve_connection(Client& client, Descriptor socket, std::uint16_t port) {
  Stream inner(std::move(socket), client.gone());
  // The client sees its connection end, and what is worth telling has been reported.
  std::ignore = port != proxy_port                         ? serve_machine_port(client, inner, port)
                : inner.peek(Deadline()) == socks::version ? serve_socks(client, inner)
                                                           : serve_http(client, inner);
}

}  // namespace tenon::network
