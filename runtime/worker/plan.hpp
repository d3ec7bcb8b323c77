// All that it takes to start a module's worker, worked out from its manifest and the settings.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/landlock.hpp"
#include "kernel/settings/places.hpp"
#include "tenon/caller.hpp"
#include "tenon/contracts/builds.hpp"
#include "tenon/contracts/network.hpp"
#include "tenon/contracts/path_rules.hpp"
#include "tenon/support/file.hpp"

namespace tenon::runtime {

struct WorkerPlan {
  std::string name;
  /// Without links, so that an upgrade does not change them under a worker that runs.
  std::string folder;
  std::string library;
  /// In place of that: a builds::Launch as JSON, with the manifest's "commands" if it has any.
  std::string programs;
  std::string program;
  std::string start_folder;
  /// Where Tenon is installed.
  std::string prefix;

  /// A shared lock on the folder that was searched. It tells an installer that the files are in use.
  std::shared_ptr<Descriptor> in_use;
  /// The library, for a restart after a build that was refused has taken its place.
  std::shared_ptr<Descriptor> kept_library;

  std::uint32_t memory_mebibytes = 0;
  std::uint32_t busy_seconds = 0;
  std::chrono::seconds silence{};
  /// The room that it must leave on the disks of `written`, where the user has chosen it.
  std::optional<std::uint32_t> free_disk_mebibytes;
  std::vector<std::string> written;
  std::vector<std::string> environment;

  /// Empty where Landlock confines it, or the user chose to confine no worker.
  std::string bubblewrap;
  std::string filter;
  std::vector<std::string> bubblewrap_options;

  /// In place of bubblewrap, where there are no user namespaces. Such a worker always has a gate.
  struct Landlock {
    landlock::Sights sights;
    bool network = false;
    /// The host's.
    std::string cache;
    std::function<Result<>(const landlock::Confined&)> open_gate;
  };
  std::optional<Landlock> landlock;

  /// Set where the path rules must bind it, all but `channel`.
  std::optional<host::GatedWorker> gated;
  /// For such a worker: returns once its gate stands.
  std::function<Result<>(const host::GatedWorker&)> open_gate;

  /// Set where it reaches its hosts through the broker, all but `link`.
  std::optional<network::Attaching> brokered;
  std::function<Result<network::Attached>(const network::Attaching&)> attach;
};

struct WorkerNeeds {
  std::string_view name;
  std::filesystem::path folder;
  /// The module's module.json.
  const Json& manifest;
  const Permissions& permissions;
  /// The host's `modules` settings.
  const Json& settings;
  /// The files that the host has read its settings from.
  std::vector<std::string> settings_files;
  /// For a script or commands.
  std::optional<builds::Launch> launch;
  /// Otherwise it is trusted like a library in the host's process, and has the host's whole environment.
  bool confined = true;
};

/// It creates the module's own folders, and those that it may write.
Result<WorkerPlan> plan_worker(const WorkerNeeds& needs, const Places& places,
                               const Environment& environment);

/// The error for a system that cannot confine.
Error cannot_confine(std::string_view cause, std::string_view fix);

}  // namespace tenon::runtime
