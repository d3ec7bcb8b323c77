#include "loop/run.hpp"

#include "tenon/contracts/offer.hpp"

namespace tenon::agent {

CallOptions agent_options(const Assignment& assignment, const std::string& run, const std::string& thread,
                          bool untrusted) {
  const auto& [task, role] = assignment;
  CallOptions options{
      .caller = Narrowing{.audience = Audience::agent, .lane = task.lane, .transport = "model"},
      .context = task.context.value_or(Json::object())};
  if (task.coaching) options.caller->customer_facing = false;
  (*options.context)[std::string(context_key)] = {{"id", run},
                                                  {"threadId", thread},
                                                  {"depth", role.depth},
                                                  {"agent", role.name},
                                                  {"untrusted", untrusted}};
  options.context->erase(std::string(host::offer_key));
  if (role.offer) (*options.context)[std::string(host::offer_key)] = *role.offer;
  (*options.context)[std::string(workspace::context_key)] = nullptr;
  return options;
}

CallOptions Run::as_agent() const {
  CallOptions options = journal.peek([&](const State& state) {
    return agent_options({state.progress.task, state.progress.role}, journal.run(), thread,
                         state.conversation.untrusted);
  });
  options.context->update(session.context());
  return options;
}

void Run::recall_changes() {
  auto kept = call.use(workspace::undo, {journal.run(), true}, as_agent());
  earlier_changes.reset();
  if (!kept) return;
  earlier_changes = std::move(kept->restored);
  for (auto& path : kept->skipped) earlier_changes->push_back({std::move(path)});
}

Result<std::vector<workspace::Changed>> Run::changes() const {
  TENON_TRY(changed, call.use(workspace::changes, {}, as_agent()));
  if (rolled_back || !earlier_changes) return std::move(changed);
  std::map<std::string, workspace::Effect> effects;
  for (const auto& [path, effect] : *earlier_changes) effects[path] = effect;
  for (const auto& [path, effect] : changed) {
    const auto [place, fresh] = effects.try_emplace(path, effect);
    if (fresh || effect == workspace::Effect::changed) continue;
    if (place->second == workspace::Effect::added) {
      effects.erase(place);
    } else {
      place->second = effect == workspace::Effect::added ? workspace::Effect::changed : effect;
    }
  }
  changed.clear();
  for (const auto& [path, effect] : effects) changed.push_back({path, effect});
  return std::move(changed);
}

}  // namespace tenon::agent
