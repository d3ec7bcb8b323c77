// The lasting shells: one for each workspace session, and one for each subagent in it.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "execution.hpp"

namespace tenon::sandbox {

/// Its folder, variables and home outlive its sandbox, which is replaced when the mounts must change.
class Shell {
 public:
  Shell(std::string session, const std::string& owner) : known_{std::move(session), "shell" + owner} {}

  /// Keeps the shell for one caller while it lives.
  using Turn = std::unique_ptr<Shell, void (*)(Shell*)>;
  /// Waits for the command that is running.
  Result<Turn> take_turn(Call& call);

  /// Null while a command runs.
  Turn try_turn();

  /// Null before the first command.
  std::shared_ptr<const ProcessTree> processes();

  /// These take a Turn. The folder is empty before the first command.
  Result<Exit> run(Call& call, const Job& job, Notes& notes);
  const std::string& folder() const { return folder_; }
  /// Whether the last command left processes running.
  bool has_background() const { return has_background_; }
  /// Gives the job what those have printed since.
  void read_background(const Job& job);
  Result<> end(const Call& call);

 private:
  /// Goes on where the shell of an earlier process of this run stood.
  Result<> take_up(Call& call, Job job, Notes& notes);
  Result<Exit> execute(Call& call, const Job& job, Notes& notes);
  Result<> prepare(Call& call, const Job& job, Notes& notes);
  Result<> retire(const Call& call, Notes& notes);
  static void give_back(Shell* shell);

  Registration known_;
  std::unique_ptr<Sandbox> sandbox_;
  std::string token_;
  std::string saved_state_;
  std::string folder_;
  bool has_background_ = false;
  /// They ended with a command that gave no result to say so.
  bool lost_background_ = false;

  std::mutex mutex_;
  std::condition_variable released_;
  bool taken_ = false;
  std::shared_ptr<const ProcessTree> processes_;
};

class Shells {
 public:
  /// The caller's.
  std::shared_ptr<Shell> of(const std::string& session, const Call& call);
  /// Each session's own, without those of subagents.
  std::vector<std::shared_ptr<Shell>> all_main();
  Result<> end_subagents(const std::string& session, const Call& call);
  /// Ends the session's shells with all their processes.
  void end(const std::string& session);

 private:
  std::mutex mutex_;
  std::map<std::string, std::map<std::string, std::shared_ptr<Shell>>> shells_;
};

}  // namespace tenon::sandbox
