#include "common/addresses.hpp"
#include "tenon/contracts/doctor.hpp"
#include "tenon/contracts/secrets.hpp"
#include "tenon/tenon.hpp"
#include "vault.hpp"

namespace tenon::secrets {
namespace {

/// Without TLS a value goes only to this machine, or to a port that the user has written out.
bool may_get(const Wanted& wanted, const std::vector<std::string>& hosts) {
  const std::string& host = wanted.to.host;
  const bool is_local = url::Authority{host}.is_loopback() || host.ends_with(".localhost");
  return std::ranges::any_of(hosts, [&](const std::string& entry) {
    return is_listed_as(wanted.to.host, wanted.to.port, entry) &&
           (wanted.secure || is_local ||
            (wanted.to.port != 443 && entry.ends_with(concat(':', wanted.to.port))));
  });
}

Result<std::map<std::string, std::string>> give_values(const Wanted& wanted, Call& call) {
  auto& vault = call.state<Vault>();
  std::map<std::string, std::string> given;
  for (const auto& [name, source] : vault.sources()) {
    const bool declared =
        !wanted.within || (wanted.within->contains(name) &&
                           lists_host(wanted.within->at(name), wanted.to.host, wanted.to.port));
    if (!declared || !may_get(wanted, source.hosts)) continue;
    TENON_TRY(value, vault.value_of(name, call.instance()));
    given.emplace(name, std::move(value));
  }
  return given;
}

Result<network::SecretHosts> list_hosts(const Nothing& /*input*/, Call& call) {
  network::SecretHosts hosts;
  for (const auto& [name, source] : call.state<Vault>().sources()) hosts.emplace(name, source.hosts);
  return hosts;
}

Result<std::vector<doctor::Finding>> examine(const Nothing& /*input*/, Call& call) {
  auto& vault = call.state<Vault>();
  std::vector<doctor::Finding> findings;
  for (const auto& [name, source] : vault.sources()) {
    if (const auto value = source.command ? Result<std::string>() : vault.value_of(name, call.instance());
        !value)
      findings.push_back({doctor::Health::warning, value.error().message, value.error().hint});
  }
  return findings;
}

}  // namespace
}  // namespace tenon::secrets

TENON_MODULE(module) {
  using namespace tenon;
  module.init([](Instance& instance) { return instance.emplace<secrets::Vault>().open(instance); });
  module.service(secrets::list, secrets::list_hosts).read_only();
  module.service(secrets::values, secrets::give_values).read_only();
  module.contribute("doctorCheck", "secrets", secrets::examine);
  // A guard boots before what it guards, so no tool runs before the host knows what to mask.
  module.guard("masking", {.names = {"*"}, .kinds = {"tool"}},
               [](const HookedCall& /*call*/, Call& /*own*/) -> Result<Verdict> { return Verdict{}; });
}
