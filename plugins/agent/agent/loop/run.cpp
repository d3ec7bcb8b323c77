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

bool Run::is_auto() const {
  return journal.peek([&](const State& state) {
    const bool usual = state.progress.role.parent
                           ? is_true(member(call.info().context, context_key), auto_key)
                           : settings.is_auto;
    return state.conversation.is_auto.value_or(usual);
  });
}

CallOptions Run::as_agent() const {
  CallOptions options = journal.peek([&](const State& state) {
    return agent_options({state.progress.task, state.progress.role}, journal.run(), thread,
                         state.conversation.untrusted);
  });
  options.context->update(session.context());
  (*options.context)[std::string(context_key)][std::string(auto_key)] = is_auto();
  if (lasts_for_thread) (*options.context)[std::string(context_key)]["lastsForThread"] = true;
  return options;
}

Result<bool> Run::has_changed_a_source() const {
  TENON_TRY(changed, call.use(workspace::changes, {}, as_agent()));
  return !changed.empty() && !changed.front().build_output && !changed.front().path.ends_with('/');
}

}  // namespace tenon::agent
