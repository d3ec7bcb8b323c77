// One running sandbox, as the host sees it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "control.hpp"
#include "landlocked.hpp"
#include "processes.hpp"
#include "tenon/support/process.hpp"
#include "uplink.hpp"
#include "view/environment.hpp"
#include "view/view.hpp"

namespace tenon::sandbox {

struct Blueprint {
  /// Gives the workspace's mounts and filter. The empty sandbox may be starting meanwhile.
  std::function<Result<workspace::MountPlan>()> plan = [] { return workspace::MountPlan(); };
  /// By which the workspace knows it.
  std::string name;
  std::string folder;
  Variables environment;
  /// The command's stdin.
  Descriptor input;
  bool merge_output = false;
  /// The job's program can start no other, and its environment leads to nothing that an agent can write.
  bool alone = false;
  /// .git is writable. It takes `alone`.
  bool verb_writes = false;
  bool sees_secrets = false;
  /// It has nothing of the project's or the user's: no caches, and no stand-ins for secrets.
  bool isolated = false;
  /// Of the host, beyond the workspace's mounts.
  Mounts extra_mounts;
  /// It holds a shell that runs one command after another, starting from `saved_state`.
  bool lasting = false;
  std::string saved_state;
  /// Bash gets `tenon` as a builtin, as a lasting one does. That is a loss unless it runs a verb.
  bool loads_builtin = false;
  std::string kept_home;
  /// In place of the module's.
  const Settings* settings = nullptr;
  /// Of the plan's scratch folders, those that can be written.
  std::vector<std::string> open_scratch;
  /// In place of the agent's hosts and secrets.
  std::optional<Reach> reach;
  /// Where stdout and stderr go, in place of the job.
  std::optional<std::array<int, 2>> outputs;
};

class Sandbox {
 public:
  /// Returns before it stands: a failure of bubblewrap shows in execute().
  static Result<std::unique_ptr<Sandbox>> start(const Instance& instance, const Blueprint& blueprint);
  Sandbox() = default;
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox() { stop(); }

  /// Serves the command's verbs beneath `call` until it ends. Cancelling the call ends every process.
  /// After an error the sandbox is of no more use.
  Result<control::Message> execute(Call& call, const Job& job);

  /// Why the last command was ended, if a change of its was not approved.
  std::optional<Error> take_denial() { return std::exchange(denial_, std::nullopt); }

  /// Gives the job the output that waits now. A background process may keep writing.
  void forward_waiting(const Job& job);
  std::shared_ptr<const ProcessTree> processes() const { return processes_; }

  /// Returns once all its processes have ended.
  void stop();
  bool is_intact() const;
  bool is_lasting() const { return lasting_; }
  /// What a lasting shell saved last, if it ever started.
  std::optional<std::string> saved_state() const;

 private:
  /// Starts the supervisor in `launch` in an empty sandbox. Returns the socket for its mounter.
  Result<Descriptor> start_empty(const Instance& instance, const Settings& settings,
                                 const std::string& bubblewrap, Launch launch);
  /// In place of that and of the mounter. `broker` is the inner end of the uplink.
  Result<> start_landlocked(const Instance& instance, const Blueprint& blueprint, Launch launch,
                            Descriptor broker);
  Result<> send_filter(const std::vector<std::uint32_t>& filter) const;
  Result<> submit(const Job& job) const;
  /// Has the workspace decide on the changes that it holds back. That time is not the command's.
  Result<> consult(const Call& call, const Job& job, bool ended = false);
  Result<control::Message> supervise(Call& call, const Job& job);
  bool forward(Stream stream, const Job& job, std::size_t most);
  Error failure();

  std::string prefix_;
  std::string name_;
  std::vector<std::string> skill_folders_;
  bool lasting_ = false;
  bool stood_ = false;
  std::string bash_;
  /// What comes before a job's words.
  std::vector<std::string> launcher_;
  std::optional<View> view_;
  std::optional<Landlocked> landlocked_;
  Process process_;
  std::shared_ptr<ProcessTree> processes_ = std::make_shared<ProcessTree>();
  Process mounter_;
  Descriptor channel_;
  Descriptor diagnostics_;
  Descriptor state_;
  std::array<Descriptor, 2> streams_;
  /// Null where it has no broker.
  std::shared_ptr<Uplink> uplink_;
  Wakeup cancelled_;
  /// The workspace raises it when it holds a change back.
  Wakeup held_;
  std::optional<Error> denial_;
};

}  // namespace tenon::sandbox
