// The only way by which one sandbox changes the project. It is a thread that serves the sandbox's system
// calls, and a second one while they crowd.
#pragma once

#include "gate/changing.hpp"
#include "gate/crowd.hpp"
#include "gate/landlocked.hpp"
#include "gate/reading.hpp"
#include "project.hpp"
#include "tenon/support/process.hpp"

namespace tenon::workspace {

struct GateTerms {
  std::string sandbox;
  Owners unlock;
  bool writable = false;
  /// It opens the files that are read, too.
  bool hides = false;
  bool unconfined = false;
  /// Files that hold secrets are masked, and closed to changes.
  bool masks = true;
  /// See MountQuery::asks. This is for its first command.
  bool asks = false;
  /// A folder for what a command that asks must be able to put back.
  std::string storage{};
  /// Only a worker has them.
  std::optional<NamedPaths> named{};
  /// See Attending::shown.
  std::vector<std::string> shown{};
  /// Null where its processes have namespaces.
  std::shared_ptr<const Landlocked> landlocked{};
};

/// What becomes of the changes that meet an obstacle, until the command ends.
enum class Leave : std::uint8_t { unasked, granted, refused };

/// Any thread may use it.
class Gate {
 public:
  /// `keeper` may be null.
  Gate(Project& project, std::shared_ptr<Keeper> keeper, GateTerms terms, Descriptor listener,
       Descriptor alarm);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate();

  void begin_command(bool asks = false);
  /// Gives what was refused. With `idle`, nothing in the sandbox runs until the next command.
  std::vector<Reversal> end_command(bool idle);

  /// For a worker, whose calls come from any session: from now on its changes go to `keeper`, which may be
  /// null. With `shared`, they may be another call's. No other function may run meanwhile.
  void keep_with(std::shared_ptr<Keeper> keeper, bool shared);

  /// Between two runs nothing keeps what an undo needs, so changes to the user's files wait. No command may
  /// run meanwhile.
  void pause();
  void resume(std::shared_ptr<Keeper> keeper);

  /// Why changes are held back, if any are.
  std::optional<Obstacle> obstacle();
  /// Once the command has ended: what it has left that needs consent.
  Held leftover();
  /// The answer to the question for `held`. After a no, nothing more is changed until the command has ended.
  void answer(bool approved, const Held& held);
  /// Tries them again. A `refusal` is for whoever ran the command.
  void release(Leave leave, const Error& refusal = {});

 private:
  void take_back();
  void serve(const std::stop_token& stop);
  bool regroup(std::jthread& second, bool possible);
  void serve_in_turn();
  void note_closings();
  bool asks_for_a_folder_again(const seccomp_notif& notice) const;
  Answer decide(const seccomp_notif& notice);
  Answer change(const seccomp_notif& notice, const SystemCall& call, const Requester& requester);

  const GateTerms terms_;
  /// It is held while a call is decided. That keeps the two threads apart, and lets the next two be replaced.
  std::mutex serving_;
  std::shared_ptr<Keeper> keeper_;
  bool shared_ = false;
  Listener listener_;
  Rulebook rules_;
  Effects effects_;
  Opener opener_;
  Connector connector_;
  Workplace workplace_;
  const Descriptor alarm_;
  Descriptor root_;
  Wakeup wakeup_;
  std::vector<seccomp_notif> held_;
  Crowd crowd_;
  const Cores cores_;

  std::mutex mutex_;
  /// A command runs, so somebody can be asked. Nobody can for a worker.
  bool attended_ = !terms_.named;
  /// What the commands had whose processes still run. Nothing if none does.
  std::optional<Consent> in_background_;
  bool denied_ = false;
  /// When the last question was raised, by the clock that stamps files.
  std::int64_t asked_ = 0;
  std::optional<Obstacle> obstacle_;
  Error refusal_;
  std::atomic<Leave> leave_ = Leave::unasked;
  std::jthread thread_;
};

}  // namespace tenon::workspace
