// When each server is asked for its lists: the user's own at the first boot, and a plugin's when somebody
// wants its tools.
#include "contributions.hpp"
#include "mounts.hpp"

namespace tenon::mcp {
namespace {

/// The plugins' servers that have never run. Each is mounted when somebody wants its tools.
struct Waiting {
  std::mutex mutex;
  std::vector<Server*> servers;
  std::set<std::string> taken;

  std::string text() {
    const std::scoped_lock lock(mutex);
    std::vector<std::string> names(servers.size());
    std::ranges::transform(servers, names.begin(), [](const Server* it) { return word_for(*it); });
    return names.empty()
               ? ""
               : concat("A search or a list of the tools also shows those of: ", join(names, ", "), '.');
  }
};

bool has_failed(Server& server) {
  return server.module() && server.failure();
}

Result<> mount_demanded(const host::Demand& demand, Call& call, const Module& module, Waiting& waiting) {
  const auto is_wanted = [&](const Server& it) { return !demand.name || may_have(it, *demand.name); };
  std::unique_lock lock(waiting.mutex);
  auto wanted = waiting.servers;
  lock.unlock();
  std::erase_if(wanted, [&](const Server* it) { return !is_wanted(*it); });
  // One that is wanted by name is about to be called.
  side_by_side(wanted, [&](Server& server) { server.list_once(&call, demand.name.has_value()); });
  TENON_CHECK(call.proceed());
  if (!wanted.empty()) {
    lock.lock();
    TENON_CHECK(module.declare_later(call, [&](Module& more) {
      for (Server* server : wanted) {
        if (std::erase(waiting.servers, server) > 0) mount_listed(call, more, *server, waiting.taken);
      }
    }));
  }
  const auto named = call.state<Servers>().those([&](Server& it) { return demand.name && is_wanted(it); });
  if (named.size() == 1 && has_failed(*named.front())) return fail(*named.front()->failure());
  return {};
}

Result<> mount_all(Instance& instance, Module& module) {
  auto& servers = instance.state<Servers>();
  const auto waiting = std::make_shared<Waiting>();
  waiting->servers = servers.those(
      [](Server& it) { return it.module() && !it.is_listed() && it.decide("") != Decision::deny; });
  side_by_side(servers.those([](Server& it) { return !it.module() && !it.is_listed(); }),
               [](Server& server) { server.list_once(nullptr, server.confinement() == nullptr); });
  for (Server* server : servers.those(&Server::is_listed))
    mount_listed(instance, module, *server, waiting->taken);
  if (waiting->servers.empty() && std::ranges::none_of(servers.all, has_failed)) return {};
  module.fragment("More MCP servers", instructions_priority,
                  [&kept = *waiting](Call& /*call*/) { return kept.text(); });
  module.contribute(std::string(host::demand_kind), "servers",
                    [&module, waiting](const host::Demand& demand, Call& call) {
                      return mount_demanded(demand, call, module, *waiting);
                    });
  return {};
}

Result<std::vector<Mount>> describe_mounts(const MountQuery& query, Call& call) {
  auto& servers = call.state<Servers>();
  if (query.name) TENON_CHECK(servers.named(*query.name));
  const auto is_wanted = [&](const Server& server) {
    return server.name() == query.name.value_or(server.name());
  };
  const auto asked =
      servers.those([&](Server& it) { return is_wanted(it) && (query.refresh || !it.is_listed()); });
  side_by_side(
      asked, [&](Server& server) { query.refresh ? server.refresh(call) : server.list_once(&call, false); });
  std::vector<Mount> mounts;
  for (Server* server : servers.those(is_wanted)) mounts.push_back(server->describe());
  return mounts;
}

}  // namespace

void add_mounts(Module& module) {
  module.contribute(std::string(mounts_kind), "mounts", describe_mounts);
  module.dynamic(mount_all);
}

}  // namespace tenon::mcp
