// What the servers of a module's next version say of their tools, before that version is installed.
#include "common/temporary_folder.hpp"
#include "contributions.hpp"
#include "servers.hpp"

namespace tenon::mcp {
namespace {

Result<std::vector<Trial>> try_servers(const TrialQuery& query, Call& call) {
  std::vector<Trial> trials;
  for (const Json& descriptor : query.servers) {
    const std::string name(text_of(descriptor, "name"));
    const auto present = call.state<Servers>().those([&](const Server& it) {
      return it.module() == query.module && has(std::array{name, concat(query.module, '-', name)}, it.name());
    });
    ServerEntry entry = module_entry(descriptor, query.module, std::filesystem::canonical(query.folder));
    if (present.empty() || !entry.url.empty() || entry.disabled) continue;
    auto before = last_descriptions(call.instance(), present.front()->name());
    if (!before) continue;
    TENON_TRY(scratch, TemporaryFolder::make_in(call.instance().state_folder()));
    Server next(call.instance(), present.front()->name(), std::move(entry), scratch.path());
    next.list_once(false);
    const auto listed = *next.catalog();
    trials.push_back({name, std::move(*before), listed ? descriptions_of(listed->tools) : Descriptions(),
                      listed ? std::nullopt : std::optional(listed.error().message)});
  }
  return trials;
}

}  // namespace

void add_trials(Module& module) {
  module.contribute(std::string(trial_kind), "servers", try_servers);
}

}  // namespace tenon::mcp
