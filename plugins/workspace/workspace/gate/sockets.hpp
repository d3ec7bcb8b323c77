// Connects a sandbox's sockets for it. A read-only mount does not keep anyone from a Unix socket, and a
// program that the user runs would do whatever it is asked there. So only the sandbox's own sockets can be
// reached.
//
// No connect() is left to the kernel, not even one of TCP: by then its descriptor and its address could be
// others.
#pragma once

#include <sys/socket.h>

#include <set>

#include "gate/listener.hpp"
#include "gate/requester.hpp"
#include "gate/rulebook.hpp"

namespace tenon::workspace {

/// It belongs to the gate's thread.
class Connector {
 public:
  /// `opened` are the paths that the user has named, of which any may be a socket.
  Connector(const Listener& listener, Rulebook& rules, std::vector<std::string> opened)
      : listener_(listener), rules_(rules), opened_(std::move(opened)) {}

  Answer connect(const seccomp_notif& notice, const SystemCall& call, const Requester& requester);
  /// In place of two datagram sockets, two that keep messages apart as well, and reach only each other.
  Answer make_pair(const seccomp_notif& notice, const SystemCall& call, const Requester& requester) const;

  /// Notes a connection that failed for want of a route, if one has. Any thread may call it.
  void tell_dead_end();

  /// For each bind() of the sandbox, before it is made.
  void note_binding(const SystemCall& call, const Requester& requester);
  /// For a socket's file that the gate has just made.
  void note_file(const Descriptor& folder, const std::string& name);

 private:
  /// What a connection's thread needs, since it may outlast the gate.
  struct Shared {
    Descriptor listener;
    std::atomic<int> waiting = 0;
    std::mutex mutex;
    std::optional<Reversal> dead_end;
  };

  /// Invalid, with the cause in errno, unless the sandbox may reach it.
  Descriptor admit_file(const std::string& path, const Requester& requester);
  /// The result is 0, or why the sandbox may not reach it.
  int admit_abstract(std::string name, pid_t thread) const;

  const Listener& listener_;
  Rulebook& rules_;
  const std::vector<std::string> opened_;
  /// They are held open, so that no later file gets their numbers.
  std::vector<Descriptor> own_files_;
  std::set<std::uint64_t> own_abstract_;
  const std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace tenon::workspace
