// Makes a sandbox's changes for it: the rules judge each, the keeper is told, and then it is made on the
// host. What lies outside the writable areas, or is not understood, is left to the kernel, for which they are
// read-only.
#pragma once

#include <shared_mutex>

#include "gate/effects.hpp"
#include "gate/host_folders.hpp"
#include "gate/listener.hpp"
#include "gate/requester.hpp"
#include "gate/rulebook.hpp"
#include "gate/sockets.hpp"
#include "gate/umasks.hpp"
#include "undo/keeper.hpp"

namespace tenon::workspace {

/// What all the changes of one sandbox share.
struct Workplace {
  const Layout& layout;
  /// See Project::places.
  std::shared_mutex& places;
  const Listener& listener;
  Rulebook& rules;
  Connector& connector;
  /// It may be null.
  Keeper* keeper;
  std::string sandbox;
  /// Null where no change needs consent, and secrets are seen.
  Effects* effects = nullptr;
  std::atomic<Consent> consent = Consent::all;
  /// Whether this thread has a umask of its own. Otherwise the host's applies too.
  bool own_umask = false;
  mode_t umask = 0;
  Umasks umasks{};
  HostFolders folders{};
  /// The files that have several names only because this sandbox gave them those.
  std::set<std::pair<std::uint64_t, std::uint64_t>> own_links{};
};

struct Attempted {
  Answer answer;
  /// Nothing was done, and there is no answer yet.
  std::optional<Obstacle> obstacle;
};

Attempted attempt_change(Workplace& workplace, const seccomp_notif& notice, const SystemCall& call,
                         const Requester& requester, const Terms& terms);

}  // namespace tenon::workspace
