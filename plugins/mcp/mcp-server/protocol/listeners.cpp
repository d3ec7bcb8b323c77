#include "protocol/listeners.hpp"

#include "methods/resource_sources.hpp"

namespace tenon::mcp {
namespace {

constexpr std::chrono::milliseconds pause_between_looks{500};
constexpr std::size_t most_subscriptions = 1000;

}  // namespace

Result<> Listeners::add(const std::shared_ptr<Listener>& listener, std::shared_ptr<const Rights> rights,
                        const std::vector<std::string>& lists) {
  TENON_TRY(catalog, catalogs_.of(*rights));
  {
    const std::scoped_lock lock(listener->mutex);
    if (!listener->rights) listener->rights = std::move(rights);
    for (const auto& list : lists) listener->lists[list] = catalog->stamps.at(list);
  }
  const std::scoped_lock lock(mutex_);
  listeners_.insert(listener);
  if (!watcher_.joinable()) watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
  return {};
}

void Listeners::remove(const std::shared_ptr<Listener>& listener) {
  const std::scoped_lock lock(mutex_);
  listeners_.erase(listener);
}

std::size_t Listeners::stamp_of_resource(const Rights& rights, const std::string& uri) {
  const auto call = [&](const Contributed& source, const Json& input) -> Result<Reply> {
    TENON_TRY(scope, rights.scope(link_));
    Request request{.kind = source.kind, .name = source.name, .input = input, .options = scope.options};
    request.options.module = source.module;
    request.on_question = [](const Json& /*question*/) {
      return fail(Code::unavailable, "nobody is there to ask");
    };
    return scope.link.call(std::move(request));
  };
  const auto contents = catalogs_.of(rights).and_then(
      [&](const auto& catalog) { return resource_contents(link_, rights, *catalog, uri, call); });
  return contents ? std::hash<Json>()(*contents) : 0;
}

Result<> Listeners::subscribe(Listener& listener, const Rights& rights, const std::string& uri) {
  const std::size_t stamp = stamp_of_resource(rights, uri);
  const std::scoped_lock lock(listener.mutex);
  if (listener.resources.size() >= most_subscriptions)
    return fail(Code::validation, concat("a client can subscribe to ", most_subscriptions, " resources"),
                "Drop some.");
  listener.resources[uri] = stamp;
  return {};
}

void Listeners::note_change() {
  const std::scoped_lock lock(mutex_);
  changed_ = true;
  woken_.notify_all();
}

void Listeners::note_virtual_files(std::vector<std::string> paths) {
  const std::scoped_lock lock(mutex_);
  virtual_files_ = std::move(paths);
}

void Listeners::watch(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (true) {
    // A look takes longer the more there is to look at.
    woken_.wait_for(lock, stop, pause_between_looks * (1 + (tools_seen_ / 200)), [this] { return changed_; });
    if (stop.stop_requested()) return;
    const bool after_change = std::exchange(changed_, false);
    const std::vector all(listeners_.begin(), listeners_.end());
    const auto known = after_change && !all.empty() ? virtual_files_ : std::nullopt;
    lock.unlock();
    const auto files = known ? virtual_files(link_, *all.front()->rights).value_or(*known) : known;
    if (files != known) note_virtual_files(*files);
    for (const auto& listener : all) tell(*listener, after_change, files != known);
    lock.lock();
  }
}

void Listeners::tell(Listener& listener, bool after_change, bool files_changed) {
  const auto catalog = catalogs_.of(*listener.rights);
  if (catalog) tools_seen_ = (*catalog)->tools.size();
  std::unique_lock lock(listener.mutex);
  if (!catalog || !listener.notify) return;
  const auto notify = listener.notify;
  std::vector<std::string> changed;
  for (auto& [list, stamp] : listener.lists) {
    const std::size_t now = (*catalog)->stamps.at(list);
    if (std::exchange(stamp, now) != now || (files_changed && list == "resources")) changed.push_back(list);
  }
  const auto subscribed =
      after_change || !changed.empty() ? listener.resources : decltype(listener.resources)();
  lock.unlock();

  for (const auto& list : changed) notify(concat("notifications/", list, "/list_changed"), Json::object());
  for (const auto& [uri, stamp] : subscribed) {
    const std::size_t now = stamp_of_resource(*listener.rights, uri);
    lock.lock();
    const auto still = listener.resources.find(uri);
    const bool updated = still != listener.resources.end() && std::exchange(still->second, now) != now;
    lock.unlock();
    if (updated) notify("notifications/resources/updated", {{"uri", uri}});
  }
}

}  // namespace tenon::mcp
