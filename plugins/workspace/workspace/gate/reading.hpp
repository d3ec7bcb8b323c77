// Opens files for a sandbox, from which secrets and hidden files are kept. No mount stands behind this, so a
// call that could read is never left to the kernel. The files are opened through the sandbox's own mounts,
// and so give no more than those.
#pragma once

#include <poll.h>

#include "gate/effects.hpp"
#include "gate/git_guard.hpp"
#include "gate/listener.hpp"
#include "gate/requester.hpp"
#include "gate/rulebook.hpp"

namespace tenon::workspace {

/// In the sandbox. It is opened in place of a hidden folder.
inline constexpr std::string_view empty_folder = "/run/tenon-hidden";

class Opener {
 public:
  /// Without `effects`, secrets are not masked.
  Opener(Listener& listener, Rulebook& rules, Effects* effects)
      : listener_(listener), rules_(rules), effects_(effects) {}

  Answer open(const seccomp_notif& notice, const SystemCall& call, const Requester& requester);
  /// A program is run by the kernel, so this can only refuse the plain way to run a hidden one.
  Answer execute(const SystemCall& call, const Requester& requester);

  /// Adds the named pipes whose readers wait for a writer. Not every writer wakes a poll.
  void watch(std::vector<pollfd>& watched) const;
  void admit_readers();

 private:
  struct Reader {
    seccomp_notif notice;
    Descriptor pipe;
    unsigned flags;
  };

  bool is_hidden(const std::string& path);
  Answer judge(Descriptor file, const std::string& path, const std::vector<std::string>& links,
               const SystemCall& call, const Requester& requester);

  Listener& listener_;
  Rulebook& rules_;
  Effects* effects_;
  std::vector<Reader> readers_;
  GitGuard git_{rules_};
};

}  // namespace tenon::workspace
