// All that a sandbox sees: the system, the toolchains, a private home and the workspace's mounts.
#pragma once

#include <string>
#include <vector>

#include "caches.hpp"
#include "mount_step.hpp"
#include "settings.hpp"
#include "tenon/contracts/workspace.hpp"

namespace tenon::sandbox {

using Mounts = std::vector<workspace::Mount>;

/// Only a /tmp in memory.
workspace::MountPlan empty_workspace(const std::string& root);

/// The folders on the host that an agent can change, now or through a verb.
std::vector<std::string> writable_folders(const Instance& instance, const Mounts& planned);

/// bubblewrap's options for a sandbox that holds no more than the supervisor, and is the same for every view.
std::vector<std::string> empty_view_options(const Instance& instance);

class View {
 public:
  /// `kept_home` is the folder behind HOME; without one, HOME is in memory.
  View(const Instance& instance, const Settings& settings, Mounts planned, const std::string& kept_home);
  View(const View&) = delete;
  View& operator=(const View&) = delete;
  ~View();

  /// Gives a tool the project's cache. What the user has downloaded there shows through it, and stays as it
  /// is.
  void keep(const Cache& cache);

  /// Shows a path of the host, unless it is missing, an agent could redirect it, or the view decides on it.
  void reveal(workspace::Mount mount, const std::vector<std::string>& writable);

  const Mounts& mounts() const { return mounts_; }
  /// What turns an empty sandbox into it.
  std::vector<MountStep> steps() const;

  /// False once a covered file outside the workspace was replaced, which takes its cover away.
  bool is_intact() const;
  void leave_open(const std::string& scratch) { writable_scratch_.push_back(scratch); }

 private:
  void add(workspace::Mount mount);
  const workspace::Mount* mount_above(std::string_view path) const;

  std::string scratch_size_;
  Mounts mounts_;
  Mounts links_;
  /// By their paths: the folder that takes an overlay's changes, and its work folder.
  std::map<std::string, std::pair<std::string, std::string>> overlays_;
  std::vector<std::string> writable_scratch_;
  std::vector<std::pair<std::string, ino_t>> covered_;
};

}  // namespace tenon::sandbox
