// What the servers of a module's next version say of their tools, before that version is installed.
#include <ranges>

#include "common/temporary_folder.hpp"
#include "contributions.hpp"
#include "servers.hpp"

namespace tenon::mcp {
namespace {

/// Nothing for one that has never run.
std::optional<Descriptions> known_descriptions(const Instance& instance, Server& server) {
  const auto listed = server.catalog();
  return listed && *listed ? descriptions_of((*listed)->tools)
                           : last_descriptions(instance, *server.module(), server.name());
}

Result<std::vector<Trial>> try_servers(const TrialQuery& query, Call& call) {
  std::map<std::string, Descriptions> used;
  const auto present =
      call.state<Servers>().those([&](const Server& it) { return it.module() == query.module; });
  for (Server* server : present) {
    if (auto known = known_descriptions(call.instance(), *server)) used[server->name()] = std::move(*known);
  }
  std::vector<Trial> trials;
  for (const Json& descriptor : used.empty() ? std::vector<Json>() : query.servers) {
    ServerEntry entry = module_entry(descriptor, query.module, std::filesystem::canonical(query.folder));
    if (!entry.url.empty() || entry.disabled) continue;
    const std::string name(text_of(descriptor, "name"));
    const std::string renamed = concat(query.module, '-', name);
    const std::string& mounted =
        has(present | std::views::transform(&Server::name), renamed) ? renamed : name;
    TENON_TRY(scratch, TemporaryFolder::make_in(call.instance().state_folder()));
    Server next(call.instance(), mounted, std::move(entry), scratch.path());
    next.list_once(&call, false);
    TENON_CHECK(call.proceed());
    const auto listed = *next.catalog();
    trials.push_back({name, used[mounted], listed ? descriptions_of(listed->tools) : Descriptions(),
                      listed ? std::nullopt : std::optional(listed.error().message)});
  }
  return trials;
}

}  // namespace

void add_trials(Module& module) {
  module.contribute(std::string(trial_kind), "servers", try_servers);
}

}  // namespace tenon::mcp
