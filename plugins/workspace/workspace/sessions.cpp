#include "sessions.hpp"

#include "tenon/contracts/host.hpp"

namespace tenon::workspace {

Result<Project*> Sessions::project(const Call& call) {
  TENON_TRY(now, call.use(host::revision));
  std::unique_lock own(mutex_);
  if (projects_.empty() || now != revision_) {
    const bool is_first = projects_.empty();
    own.unlock();  // Listing contributions may boot a module that calls this one.
    TENON_TRY(loaded, Layout::load(call));
    if (is_first) TENON_CHECK(Trial::recover(loaded));
    own.lock();
    revision_ = now;
    if (projects_.empty() || projects_.back().layout.contributed != loaded.contributed) {
      projects_.emplace_back(std::move(loaded));
      defaults_.clear();
    }
  }
  Project& current = projects_.back();
  own.unlock();
  TENON_CHECK(ProjectLock::recover(current.layout, call));
  return &current;
}

std::shared_ptr<Session> Sessions::default_for(const Caller& caller) {
  const auto id = caller.identity ? text_of(*caller.identity, "id") : std::string_view();
  const std::scoped_lock own(mutex_);
  if (const auto known = defaults_.find(id); known != defaults_.end()) return known->second;
  auto made = std::make_shared<Session>(projects_.back());
  opened_[made->id()] = defaults_[std::string(id)] = made;
  return made;
}

Result<std::shared_ptr<Session>> Sessions::of(const Call& call, const CallInfo& info) {
  auto& self = call.state<Sessions>();
  TENON_TRY(project, self.project(call));
  const Json& named = member(info.context, context_key);
  if (named.is_null()) return self.default_for(info.caller);
  TENON_TRY(found, call.held<Session>(decode<Handle>(named).value_or(0)));
  if (std::ranges::includes(found->layout().contributed, project->layout.contributed)) return found;
  return fail(Code::conflict, "a module has brought new path rules since this session began",
              "Resume the run, or connect again, so that they apply.");
}

Result<std::shared_ptr<Session>> Sessions::named(const Call& call, const std::string& id) {
  auto& self = call.state<Sessions>();
  const std::scoped_lock own(self.mutex_);
  const auto found = self.opened_.find(id);
  if (auto alive = found != self.opened_.end() ? found->second.lock() : nullptr) return alive;
  return fail(Code::not_found, concat("no session '", id, "' is open"),
              "Settle a sandbox before its session ends.");
}

Result<std::shared_ptr<Session>> Sessions::create(const Call& call, const std::optional<Places>& only) {
  auto& self = call.state<Sessions>();
  TENON_TRY(project, self.project(call));
  auto made = only ? std::make_shared<Session>(std::make_unique<Project>(project->layout.with_only(*only)))
                   : std::make_shared<Session>(*project);
  const std::scoped_lock own(self.mutex_);
  std::erase_if(self.opened_, [](const auto& entry) { return entry.second.expired(); });
  self.opened_[made->id()] = made;
  return made;
}

Paused Sessions::exchange_paused(Paused next) {
  const std::scoped_lock own(mutex_);
  return std::exchange(paused_, std::move(next));
}

Result<bool> Sessions::is_current(const Call& call, const Session& opened) {
  TENON_TRY(project, call.state<Sessions>().project(call));
  return project == &opened.project();
}

Result<> Sessions::save_if_default(const Call& call, Session& current) {
  auto& self = call.state<Sessions>();
  std::unique_lock own(self.mutex_);
  if (std::ranges::none_of(self.defaults_, [&](const auto& it) { return it.second.get() == &current; }))
    return {};
  own.unlock();
  return current.virtual_files().synchronise(call, false);
}

}  // namespace tenon::workspace
