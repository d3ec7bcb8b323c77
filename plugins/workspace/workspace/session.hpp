// One agent's stay in the project: its private files, its sandboxes, and what it has changed.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "change/perform.hpp"
#include "gate/gate.hpp"
#include "undo/trial.hpp"
#include "view/virtual_files.hpp"

namespace tenon::workspace {

enum class Purpose : std::uint8_t { reading, writing };

/// Any thread may use it. Each part starts when it is first needed.
class Session {
 public:
  explicit Session(Project& project);
  explicit Session(std::unique_ptr<Project> own) : Session(*own) { own_project_ = std::move(own); }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  const std::string& id() const { return id_; }
  Project& project() const { return project_; }
  const Layout& layout() const { return layout_; }
  bool is_draft() const { return drafting_; }
  /// Null unless it tracks its changes.
  std::shared_ptr<Keeper> keeper();
  /// The same, if it keeps them under that id.
  std::shared_ptr<Keeper> keeper_of(const std::string& id) { return id == keep_ ? keeper() : nullptr; }

  Result<> begin(const Opening& opening, const Call& call);
  /// Completes what it has kept, and leaves its sandboxes running until the next begin(). After a false it
  /// must end.
  bool pause(const Link& link, const Json& context);
  /// Ends a trial, and saves the memory files. Failures are logged.
  void end(const Link& link, const Json& context);
  /// Nothing for a session that is no trial, or has ended it.
  std::optional<Result<Undone>> end_trial();

  View view(const Call& call, Caller caller, Purpose purpose);
  View view(const Call& call, Purpose purpose) { return view(call, call.info().caller, purpose); }
  /// With an obstacle, nothing was changed.
  Result<std::optional<Obstacle>> apply(const std::vector<Checked>& operations, const ProjectLock& held,
                                        const Terms& terms);
  /// Announces the first change, or asks whether to do without an undo. The caller must hold no lock.
  Result<> overcome(const Obstacle& obstacle, const Call& call);

  Result<MountPlan> mounts(const MountQuery& query, const Link& link);
  Result<> attend(const std::string& sandbox, Descriptor listener, Descriptor alarm,
                  std::vector<std::string> shown);
  /// Null before attend().
  std::shared_ptr<Gate> gate_of(const std::string& sandbox);
  std::vector<Reversal> settle(const Settling& input);

  Result<std::vector<Changed>> changes();
  Result<Diff> diff();
  VirtualFiles& virtual_files() { return virtual_files_; }

 private:
  struct Sandbox {
    GateTerms terms;
    std::shared_ptr<Gate> gate;
  };

  Result<std::vector<Area>> own_areas(const Link& link);
  Result<> make_own_folder();
  Result<> apply_to_draft(const std::vector<Checked>& operations, const ProjectLock& held);
  void stop_keeping();
  std::vector<std::shared_ptr<Gate>> gates();

  std::unique_ptr<Project> own_project_;
  Project& project_;
  const Layout& layout_;
  std::string id_;
  std::string folder_;
  VirtualFiles virtual_files_;
  /// These are set while no call uses the session.
  bool paused_ = false;
  bool drafting_ = false;
  std::string keep_;
  std::string opener_;

  std::mutex mutex_;
  Descriptor folder_lock_;
  /// A change replaces it as a whole, so a view keeps the one that it began with.
  std::shared_ptr<const Overlay> files_ = std::make_shared<Overlay>();
  std::unique_ptr<Trial> trial_;
  std::shared_ptr<Keeper> keeper_;
  std::map<std::string, Sandbox> sandboxes_;

  std::mutex announcing_;
  bool announced_ = false;
};

}  // namespace tenon::workspace
