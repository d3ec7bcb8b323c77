#include "permits.hpp"

#include "reach.hpp"
#include "tenon/contracts/audit.hpp"
#include "tenon/support/permissions.hpp"

namespace tenon::http {
namespace {

Result<> keep_to_own_hosts(Hop& hop, const std::vector<std::string>& hosts) {
  const Address& to = hop.address;
  if (!lists_host(hosts, to.host, to.port_number())) {
    return fail(Code::forbidden, concat("the calling module may not reach ", to.origin),
                concat("Its author can add \"", to.host, "\" to permissions.network in its manifest."));
  }
  // The owner of a public name can point it at this machine, and must gain nothing by that.
  if (hop.public_only || !range_of_host(to.host).empty()) return {};
  TENON_TRY(pinned, address_for_proxy(to));
  hop.public_only = true;
  hop.pinned = pinned;
  return {};
}

void note_in_audit(const Address& to, const Result<>& permitted, const Call& call) {
  const CallInfo info = call.info();
  audit::Entry entry{audit::origin_of(info), "connection", concat(to.host, ':', to.port),
                     info.from.value_or(""), std::string(permitted ? "ok" : name_of(permitted.error().code))};
  entry.input = Json::object();
  if (!permitted) entry.message = permitted.error().message;
  // It fails where the audit is switched off.
  std::ignore = call.instance().use(audit::note, entry);
}

}  // namespace

Result<> permit_hop(Hop& hop, const Caller& caller, const Call& call) {
  const Address& to = hop.address;
  TENON_TRY(denied, call.instance().settings<std::vector<std::string>>("permissions.network.deny"));
  hop.denied = std::move(denied);
  if (lists_host(hop.denied, to.host, to.port_number())) {
    return fail(Code::forbidden, concat("permissions.network.deny lists ", to.host),
                "Work without it, or ask the user to change that setting.");
  }
  if (!caller.permissions || caller.permissions->network || caller.permissions->hosts.empty())
    return permit_network(caller);
  auto permitted = keep_to_own_hosts(hop, caller.permissions->hosts);
  note_in_audit(to, permitted, call);
  return permitted;
}

Result<secrets::Exchanger> reveal_secrets(Hop& hop, const Caller& caller, const Call& call) {
  Headers& headers = hop.request.headers;
  const auto wanted =
      std::ranges::find_if(headers, [](const auto& it) { return secrets::holds_stand_in(it.second); });
  // Such a module is kept from an echo in a later response too.
  if (wanted == headers.end() && (!caller.permissions || caller.permissions->secrets.empty()))
    return secrets::Exchanger();
  if (call.instance().setting("secrets").empty()) return secrets::Exchanger();
  secrets::Wanted asked{{hop.address.host, hop.address.port_number()}, hop.address.secure()};
  if (caller.permissions) asked.within = caller.permissions->secrets;
  TENON_TRY(values, call.use(secrets::values, asked));
  secrets::Exchanger exchanger(std::move(values));
  if (exchanger.empty()) return exchanger;
  // What comes back must be whole and readable, or an echo of a secret could not be masked.
  hop.request.decompress = true;
  std::erase_if(headers, [&](const auto& it) {
    return has(std::array{"range", "accept-encoding"}, lower_case(it.first));
  });
  for (auto& [name, value] : headers) exchanger.reveal(value);
  return exchanger;
}

}  // namespace tenon::http
