#include "outbound.hpp"

#include "wire/users_proxy.hpp"

namespace tenon::network {
namespace {

Result<Outbound> connect_for(Client& client, const Destination& to, bool for_http) {
  const Lists lists = client.lists();
  const Ruling ruling = rule_on(to, lists, client.subject());
  // First, since even a look-up carries the name out.
  TENON_CHECK(client.admit(to, ruling));
  TENON_TRY(proxy, UsersProxy::on_the_way_to(to, for_http));
  auto found = look_up(to.host, client.gone());
  // Behind a proxy, this machine may know no outside name.
  if (!found && proxy && found.error().code == Code::not_found) found = std::vector<Ip>();
  TENON_CHECK(found);
  TENON_TRY(addresses, usable_addresses(to, *found, ruling, lists, client.subject()));
  if (!proxy) {
    TENON_TRY(stream, dial(addresses, to.port, client.gone()));
    return Outbound{to, std::move(stream)};
  }

  // A proxy with rules of its own needs the name, and gets it where the user has written that down.
  const bool by_name = addresses.empty() || ruling.decision == Decision::allow || !ruling.registry_of.empty();
  const auto usual = std::ranges::find_if(addresses, is_four_bytes);
  const std::string host = by_name ? to.host : ip_text(usual != addresses.end() ? *usual : addresses.front());
  TENON_TRY(stream, proxy->connect(client.gone()));
  if (for_http && proxy->takes_requests())
    return Outbound{to, std::move(stream), proxy->authorization(), host};
  TENON_CHECK(proxy->open_tunnel(*stream, {host, to.port}));
  return Outbound{to, std::move(stream)};
}

std::string peer_of(const Stream& stream) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  ::getpeername(stream.descriptor(), reinterpret_cast<sockaddr*>(&address), &size);
  return ip_text(ip_in(reinterpret_cast<const sockaddr&>(address)).value_or(Ip()));
}

}  // namespace

Result<Outbound> reach(Client& client, const Destination& to, bool for_http) {
  auto outbound = connect_for(client, to, for_http);
  client.report(to, outbound ? Result<std::string>(peer_of(*outbound->stream)) : fail(outbound.error()));
  return outbound;
}

}  // namespace tenon::network
