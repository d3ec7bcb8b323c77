// The module's state: the project, and the sessions that are open.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "session.hpp"

namespace tenon::workspace {

/// A session that waits for its thread's next run.
struct Paused {
  std::shared_ptr<Session> session;
  std::string thread;
  Json context;
};

class Sessions {
 public:
  /// The session of a call, once what a killed change left behind has been dealt with.
  static Result<std::shared_ptr<Session>> of(const Call& call, const CallInfo& info);
  static Result<std::shared_ptr<Session>> of(const Call& call) { return of(call, call.info()); }
  static Result<std::shared_ptr<Session>> named(const Call& call, const std::string& id);
  static Result<std::shared_ptr<Session>> create(const Call& call, const std::optional<Places>& only = {});

  /// A default session outlives the owners of its memory files, so it saves them after each change.
  static Result<> save_if_default(const Call& call, Session& current);

  /// A host has one paused session at most. This gives the one before.
  Paused exchange_paused(Paused next);
  /// Whether the modules' rules are still those that it began with.
  static Result<bool> is_current(const Call& call, const Session& opened);

 private:
  Result<Project*> project(const Call& call);
  std::shared_ptr<Session> default_for(const Caller& caller);

  std::mutex mutex_;
  /// A session keeps the one that it began with. There is a new one whenever the modules' rules change.
  std::list<Project> projects_;
  std::uint64_t revision_ = 0;
  std::map<std::string, std::weak_ptr<Session>> opened_;
  /// By the id of who signed in, which is empty for nobody. No caller of a server sees another's shell or
  /// /tmp.
  std::map<std::string, std::shared_ptr<Session>, std::less<>> defaults_;
  Paused paused_;
};

}  // namespace tenon::workspace
