// What `policy explain --url` says.
#include "contributions.hpp"
#include "tenon/contracts/policy.hpp"

namespace tenon::fetching {
namespace {

Result<policy::Part> rule_on(const policy::Url& asked, Call& call) {
  const Instance& instance = call.instance();
  TENON_TRY(reach, reach_of(instance));
  TENON_TRY(judged, call.use(http::judge_url, {asked.url, reach}));
  if (!judged.allowed)
    return policy::Part{asked.url, Decision::deny, "public http and https only", "built in", judged.reason};
  TENON_TRY(decision, instance.settings<Decision>("permissions.fetch.decision"));
  if (decision != Decision::allow) {
    return policy::Part{asked.url, decision, "permissions.fetch.decision",
                        instance.source_of("permissions.fetch.decision").origin,
                        concat("the settings say ", name_of(decision), " for every fetch")};
  }
  if (!judged.entry) return policy::Part{asked.url, decision, "public address", "default", judged.reason};
  return policy::Part{asked.url, decision, reach.allow_hosts.at(*judged.entry),
                      instance.source_of(concat("permissions.fetch.allowHosts.", *judged.entry)).origin,
                      judged.reason};
}

}  // namespace

Result<http::Reach> reach_of(const Instance& instance) {
  TENON_TRY(hosts, instance.settings<std::vector<std::string>>("permissions.fetch.allowHosts"));
  return http::Reach{std::move(hosts)};
}

void add_rules(Module& module) {
  module.contribute(std::string(policy::url_rule_kind), "fetch", rule_on);
}

}  // namespace tenon::fetching
