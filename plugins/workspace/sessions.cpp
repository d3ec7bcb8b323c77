#include "sessions.hpp"

namespace tenon::workspace {

Result<const Layout*> Sessions::layout(const Call& call) {
  std::unique_lock own(mutex_);
  if (!layout_) {
    own.unlock();  // Listing contributions may boot a module that calls this one.
    TENON_TRY(loaded, Layout::load(call));
    own.lock();
    if (!layout_) {
      layout_ = std::move(loaded);
      default_ = std::make_shared<Session>(*layout_);
      opened_[default_->id()] = default_;
    }
  }
  own.unlock();
  TENON_CHECK(ProjectLock::recover(*layout_, call));
  return &*layout_;
}

Result<std::shared_ptr<Session>> Sessions::of(const Call& call, const CallInfo& info) {
  auto& self = call.state<Sessions>();
  TENON_CHECK(self.layout(call));
  const Json& named = member(info.context, context_key);
  if (named.is_null()) return self.default_;
  return call.held<Session>(decode<Handle>(named).value_or(0));
}

Result<std::shared_ptr<Session>> Sessions::named(const Call& call, const std::string& id) {
  auto& self = call.state<Sessions>();
  const std::scoped_lock own(self.mutex_);
  const auto found = self.opened_.find(id);
  if (auto alive = found != self.opened_.end() ? found->second.lock() : nullptr) return alive;
  return fail(Code::not_found, concat("no session '", id, "' is open"),
              "Settle a sandbox before its session ends.");
}

Result<std::shared_ptr<Session>> Sessions::create(const Call& call) {
  auto& self = call.state<Sessions>();
  TENON_TRY(layout, self.layout(call));
  auto made = std::make_shared<Session>(*layout);
  const std::scoped_lock own(self.mutex_);
  std::erase_if(self.opened_, [](const auto& entry) { return entry.second.expired(); });
  self.opened_[made->id()] = made;
  return made;
}

Result<> Sessions::save_if_default(const Call& call, Session& current) {
  if (&current != call.state<Sessions>().default_.get()) return {};
  return current.virtual_files().synchronise(call, false);
}

}  // namespace tenon::workspace
