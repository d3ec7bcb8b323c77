// What the gate does in place of mounts and a network namespace. See tenon/contracts/landlock.hpp.
#pragma once

#include "common/landlock.hpp"
#include "gate/listener.hpp"
#include "gate/requester.hpp"

namespace tenon::workspace {

class Landlocked {
 public:
  explicit Landlocked(const landlock::Confined& confined);

  const landlock::Sights& sights() const { return sights_; }
  /// For a change of a mode, an owner, a time or an attribute that no area has taken. None is left to the
  /// kernel.
  Answer alter(const Listener& listener, const seccomp_notif& notice, const SystemCall& call,
               const Requester& requester) const;
  /// Puts a connection to the broker in place of the caller's socket. No port of the machine listens for it,
  /// since any other process could connect there too.
  Answer connect(const Listener& listener, const seccomp_notif& notice, const SystemCall& call,
                 const Requester& requester) const;

 private:
  landlock::Sights sights_;
  bool network_;
  Descriptor broker_;
  std::vector<std::uint16_t> ports_;
};

}  // namespace tenon::workspace
