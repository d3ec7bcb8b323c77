#include "rules.hpp"

#include "tenon/support/quoting.hpp"
#include "tenon/support/url.hpp"

namespace tenon::network {
namespace {

const Entry* entry_for(const Destination& to, const std::vector<Entry>& entries) {
  const auto found = std::ranges::find_if(
      entries, [&](const Entry& it) { return is_listed_by_any_name(to.host, to.port, it.text); });
  return found == entries.end() ? nullptr : &*found;
}

bool is_allowed(const Destination& to, const Lists& lists, const Subject& subject) {
  return subject.hosts ? lists_host(*subject.hosts, to.host, to.port) : entry_for(to, lists.allow) != nullptr;
}

std::string way_to_allow(const std::string& entry, const Subject& subject) {
  if (subject.hosts && subject.asks)
    return concat("For an MCP server, the user can allow it: `tenon mcp allow SERVER --host ",
                  shell_word(entry), "`.");
  if (subject.hosts)
    return concat("Its author can add \"", entry, "\" to permissions.network in its manifest.");
  return concat("The user can list it under permissions.network.allow: `tenon web allow ", shell_word(entry),
                "`.");
}

std::string tool_with_registry(const Destination& to, const std::vector<Registry>& registries) {
  for (const Registry& it : registries) {
    const auto url = url::parse(it.url);
    if (url && is_listed_by_any_name(to.host, to.port, concat(url->host, ':', url->effective_port())))
      return it.tool;
  }
  return {};
}

}  // namespace

std::string name_of(const Destination& to) {
  const bool is_web = (to.port == 80 || to.port == 443) && range_of_host(to.host).empty();
  return concat(trim(to.host, "."), is_web ? "" : concat(':', to.port));
}

policy::Part listing_of(const Destination& to, const Lists& lists) {
  const std::string name = name_of(to);
  if (const Entry* it = entry_for(to, lists.deny))
    return {name, Decision::deny, it->text, it->origin, concat("permissions.network.deny lists ", name)};
  if (const Entry* it = entry_for(to, lists.allow))
    return {name, Decision::allow, it->text, it->origin, concat(name, " is listed")};
  return {name, Decision::ask, "unlisted", "built in",
          concat(name, " is not listed under permissions.network.allow")};
}

Ruling rule_on(const Destination& to, const Lists& lists, const Subject& subject) {
  Ruling ruling{listing_of(to, lists)};
  if (ruling.decision == Decision::deny) {
    ruling.hint = "Work without it, or ask the user to change that setting.";
    return ruling;
  }
  ruling.hint = way_to_allow(name_of(to), subject);
  ruling.registry_of = tool_with_registry(to, subject.registries);
  const auto what = range_of_host(to.host);
  const bool listed = is_allowed(to, lists, subject);
  // The owner of a public name can point it at this machine, and must gain nothing by that.
  ruling.may_be_private = !ruling.registry_of.empty() || (listed && !what.empty());
  const auto decide = [&](Decision decision, const char* rule, std::string reason) {
    static_cast<policy::Part&>(ruling) = {name_of(to), decision, rule, "built in", std::move(reason)};
  };
  if (subject.hosts) {
    const Decision otherwise = subject.asks && what.empty() ? Decision::ask : Decision::deny;
    decide(listed ? Decision::allow : otherwise, "manifest",
           subject.asks ? concat(name_of(to), " is refused: it was not allowed")
                        : concat("its manifest does not list ", name_of(to)));
  } else if (!what.empty() && !ruling.may_be_private) {
    decide(Decision::deny, "public hosts only", concat(name_of(to), " is refused, as it is ", what));
  }
  return ruling;
}

Result<std::vector<Ip>> usable_addresses(const Destination& to, std::vector<Ip> addresses,
                                         const Ruling& ruling, const Lists& lists, const Subject& subject) {
  std::optional<Error> refusal;
  std::erase_if(addresses, [&](const Ip& ip) {
    const Destination at{ip_text(ip), to.port};
    const auto what = range_of(ip);
    if (entry_for(at, lists.deny) != nullptr) {
      refusal = {Code::forbidden,
                 concat("permissions.network.deny lists ", at.host, ", the address of ", name_of(to)),
                 "Work without it, or ask the user to change that setting."};
    } else if (what.empty() || ruling.may_be_private || is_allowed(at, lists, subject)) {
      return false;
    } else {
      refusal = {Code::forbidden, concat(name_of(to), " is refused, as its address ", at.host, " is ", what),
                 way_to_allow(name_of(at), subject)};
    }
    return true;
  });
  if (addresses.empty() && refusal) return fail(*refusal);
  return addresses;
}

}  // namespace tenon::network
