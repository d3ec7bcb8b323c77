// Tells clients that a list or a resource has changed.
#pragma once

#include <condition_variable>
#include <set>
#include <thread>

#include "protocol/catalog.hpp"

namespace tenon::mcp {

struct Listener {
  using Notify = std::function<void(const std::string& method, Json params)>;

  std::mutex mutex;
  /// Empty while the client has no stream open. It is then told later.
  Notify notify;
  std::shared_ptr<const Rights> rights;  ///< Set once.
  /// What the client last knew of each list, by its name, and of each resource, by its URI.
  std::map<std::string, std::size_t> lists;
  std::map<std::string, std::size_t> resources;
};

/// The host announces no reload, so one thread looks for them, from the first listener on.
class Listeners {
 public:
  Listeners(const Link& link, Catalogs& catalogs) : link_(link), catalogs_(catalogs) {}

  /// `lists` holds any of "tools", "prompts" and "resources".
  Result<> add(const std::shared_ptr<Listener>& listener, std::shared_ptr<const Rights> rights,
               const std::vector<std::string>& lists);
  void remove(const std::shared_ptr<Listener>& listener);
  Result<> subscribe(Listener& listener, const Rights& rights, const std::string& uri);

  /// Resources are looked at only after a call that may have changed them, since that runs their handlers.
  void note_change();
  /// What a client was just told.
  void note_virtual_files(std::vector<std::string> paths);

 private:
  void watch(const std::stop_token& stop);
  void tell(Listener& listener, bool after_change, bool files_changed);
  std::size_t stamp_of_resource(const Rights& rights, const std::string& uri);

  Link link_;
  Catalogs& catalogs_;
  std::mutex mutex_;
  std::condition_variable_any woken_;
  std::set<std::shared_ptr<Listener>> listeners_;
  bool changed_ = false;
  std::optional<std::vector<std::string>> virtual_files_;
  std::size_t tools_seen_ = 0;  // The watcher's own.
  std::jthread watcher_;
};

}  // namespace tenon::mcp
