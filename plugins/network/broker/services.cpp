// The services of tenon/contracts/network.hpp.
#include "broker.hpp"
#include "contributions.hpp"
#include "tenon/support/url.hpp"

namespace tenon::network {
namespace {

Result<Attached> attach_client(const Attaching& given, Call& call) {
  return call.state<Broker>().attach(given);
}

Result<policy::Part> explain_url(const Explaining& asked, Call& call) {
  // Any scheme will do, since SOCKS carries any protocol.
  const auto mark = asked.url.find("://");
  const auto url = url::parse((lower_case(asked.url).starts_with("https:") ? "https://" : "http://") +
                              asked.url.substr(mark == std::string::npos ? 0 : mark + 3));
  if (!url)
    return policy::Part{asked.url, Decision::deny, "valid hosts only", "built in", "it names no valid host"};
  Subject sandbox;
  sandbox.registries = asked.registries;
  return rule_on({url->host, url->effective_port()}, call.state<Broker>().lists().current(), sandbox);
}

}  // namespace

void add_services(Module& module) {
  module.service(attach, attach_client);
  module.contribute(std::string(worker_network_kind), "broker", attach_client);
  module.service(consult, [](const Consulting& given, Call& call) {
    return call.state<Broker>().consult(given, call.info());
  });
  module.service(publish,
                 [](const Publishing& given, Call& call) { return call.state<Broker>().publish(given); });
  module
      .service(listing,
               [](const Destination& to, Call& call) -> Result<policy::Part> {
                 return listing_of(to, call.state<Broker>().lists().current());
               })
      .read_only();
  module.service(explain, explain_url).read_only();
}

}  // namespace tenon::network
