#include "change/server_changes.hpp"

#include "tenon/contracts/mcp_servers.hpp"

namespace tenon::bundle {
namespace {

std::vector<std::string> changes_in(const mcp::Trial& trial) {
  if (trial.failure)
    return {
        concat("its tools are unknown until it next starts, since with nothing granted ", *trial.failure)};
  const auto as_parts = [&](const std::map<std::string, std::string>& descriptions) {
    std::vector<Part> parts;
    parts.reserve(descriptions.size());
    for (const auto& [name, text] : descriptions)
      parts.push_back({"tool", concat(trial.server, '/', name), text});
    return parts;
  };
  return changes_between(as_parts(trial.before), as_parts(trial.after));
}

}  // namespace

void add_server_changes(Change& change, const Call& call, const Store& store, const Bundles& after) {
  for (BundleReport& report : change.bundles) {
    if (!report.previous_version) continue;
    const Installed& bundle = *bundle_named(after, report.name);
    for (std::size_t i = 0; i < bundle.modules.size(); ++i) {
      mcp::TrialQuery query{bundle.modules[i].name, store.module_folder(bundle, bundle.modules[i])};
      query.servers = descriptors_in(Manifest::read(query.folder).value_or(Manifest{}).document);
      std::erase_if(query.servers, [](const Json& it) { return text_of(it, "kind") != mcp::server_kind; });
      if (query.servers.empty()) continue;
      // It fails where the client is switched off, and then no server runs.
      const auto trials = call.call<std::vector<mcp::Trial>>(mcp::trial_kind, "servers", query);
      for (const mcp::Trial& it : trials.value_or(std::vector<mcp::Trial>()))
        std::ranges::move(changes_in(it), std::back_inserter(report.modules[i].changes));
    }
  }
}

}  // namespace tenon::bundle
