#include "rules.hpp"

#include "approved_hosts.hpp"
#include "contributions.hpp"
#include "tenon/contracts/network.hpp"

namespace tenon::fetching {
namespace {

constexpr const char* decision_setting = "permissions.fetch.decision";

/// The entry of a list of hosts that names the URL's host.
struct Listing {
  std::string entry;
  std::string origin;
};

Result<std::optional<Listing>> listing_in(std::string_view setting, const std::string& url,
                                          const Call& call) {
  TENON_TRY(hosts, call.instance().settings<std::vector<std::string>>(setting));
  if (hosts.empty()) return std::nullopt;
  TENON_TRY(judged, call.use(http::judge_url, {url, {hosts}}));
  if (!judged.entry) return std::nullopt;
  return Listing{hosts.at(*judged.entry),
                 call.instance().source_of(concat(setting, '.', *judged.entry)).origin};
}

Result<policy::Part> explain(const policy::Url& asked, Call& call) {
  return rule_on(asked.url, call).map([](UrlRuling ruling) { return std::move(ruling.part); });
}

}  // namespace

Result<UrlRuling> rule_on(const std::string& url, const Call& call) {
  TENON_TRY(judged, call.use(http::judge_url, {url, {}}));
  UrlRuling ruling{.host = judged.host};
  const auto decide = [&](Decision decision, const Listing& rule, std::string reason) {
    ruling.part = {url, decision, rule.entry, rule.origin, std::move(reason)};
    return ruling;
  };
  const auto deny = [&](const Listing& rule, const std::string& reason, std::string_view hint) {
    ruling.refusal = {judged.is_http ? Code::forbidden : Code::validation, reason, std::string(hint)};
    return decide(Decision::deny, rule, reason);
  };
  const Listing built_in{"public http and https only", "built in"};
  if (!judged.is_http) return deny(built_in, judged.reason, "Give a URL that starts with https://.");

  const char* do_without = "Work without the page, or ask the user for it.";
  TENON_TRY(shared, call.use(network::listing, {judged.host, judged.port}));
  if (shared.decision == Decision::deny) return deny({shared.rule, shared.origin}, shared.reason, do_without);
  TENON_TRY(exempt, listing_in("permissions.fetch.allowHosts", url, call));
  const auto allowed =
      shared.decision == Decision::allow ? std::optional(Listing{shared.rule, shared.origin}) : std::nullopt;
  const auto& listed = exempt ? exempt : allowed;
  if (!judged.allowed && !listed) return deny(built_in, judged.reason, listing_hint);
  // The owner of a public name can point it at this machine, and must gain nothing by that.
  if (exempt || !judged.allowed) ruling.reach.allow_hosts = {listed->entry};

  const Listing setting{decision_setting, call.instance().source_of(decision_setting).origin};
  TENON_TRY(mode, call.instance().settings<std::string>(decision_setting));
  if (mode == "deny") return deny(setting, concat(decision_setting, " denies every fetch"), do_without);
  if (mode == "ask") return decide(Decision::ask, setting, "the settings say ask for every fetch");
  if (listed) return decide(Decision::allow, *listed, concat(judged.host, " is listed"));
  if (mode == "allow") return decide(Decision::allow, setting, judged.reason);
  if (call.state<ApprovedHosts>().holds(judged.host, call))
    return decide(Decision::allow, setting,
                  concat(judged.host, " was approved earlier in this conversation"));
  ruling.asks_once = true;
  return decide(Decision::ask, setting,
                concat(judged.host, " is not listed under permissions.network.allow"));
}

void add_url_rule(Module& module) {
  module.contribute(std::string(policy::url_rule_kind), "fetch", explain);
}

}  // namespace tenon::fetching
