// One agent's stay in the project: its private files, its sandboxes, and what it has changed.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "change/perform.hpp"
#include "undo/keeper.hpp"
#include "view/virtual_files.hpp"
#include "watch/guard.hpp"

namespace tenon::workspace {

enum class Purpose : std::uint8_t { reading, writing };

/// Any thread may use it. Each part starts when it is first needed.
class Session {
 public:
  explicit Session(const Layout& layout);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  const std::string& id() const { return id_; }
  const Layout& layout() const { return layout_; }

  Result<> begin(const Opening& opening, const Link& link);
  /// Settles, and saves the memory files. Failures are logged.
  void end(const Link& link, const Json& context);

  /// What a running sandbox has done against the rules is undone first, so that no tool builds on it.
  Result<View> view(const Call& call, Caller caller, Purpose purpose);
  Result<View> view(const Call& call, Purpose purpose) { return view(call, call.info().caller, purpose); }
  Result<> apply(const std::vector<Checked>& operations, const ProjectLock& held);
  Result<Undone> undo(const View& view, const ProjectLock& held, const Undoing& input);

  Result<MountPlan> mounts(const MountQuery& query, const Link& link);
  Result<std::vector<Reversal>> settle(const Settling& input);
  Result<std::vector<Changed>> changes();
  Result<Diff> diff();
  VirtualFiles& virtual_files() { return virtual_files_; }

 private:
  Result<std::vector<Area>> own_areas(const Link& link);
  Result<> make_own_folder();
  Result<> apply_to_draft(const std::vector<Checked>& operations, const ProjectLock& held);
  /// For these two, the caller holds `mutex_`.
  Result<> expect_changes(bool expected);
  Result<> catch_up(std::vector<std::string> vetted = {});

  const Layout& layout_;
  std::string id_;
  std::string folder_;
  VirtualFiles virtual_files_;

  std::mutex mutex_;
  Descriptor folder_lock_;
  bool drafting_ = false;
  /// A change replaces it as a whole, so a view keeps the one that it began with.
  std::shared_ptr<const Overlay> files_ = std::make_shared<Overlay>();
  std::optional<Guard> guard_;
  std::map<std::string, Owners> running_;  // The sandboxes in which something may be running.
  std::optional<Deltas> tracked_;
  std::optional<Keeper> keeper_;
  std::string keep_;
};

}  // namespace tenon::workspace
