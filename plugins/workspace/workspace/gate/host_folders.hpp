// The host's side of the folders in which a sandbox has just made changes. An install makes many in each.
#pragma once

#include <memory>

#include "disk/exact.hpp"
#include "disk/paths.hpp"
#include "tenon/support/process.hpp"

namespace tenon::workspace {

class HostFolders {
 public:
  using Folder = std::shared_ptr<const Descriptor>;

  /// The one that holds `path`, if it is the one that the sandbox has there. Otherwise null, with errno.
  Folder parent_for(const std::string& path, const Descriptor& sandboxes) {
    if (expiry_.passed() || known_.size() == most_known) known_.clear();
    if (known_.empty()) expiry_ = Deadline(lifetime);
    const auto theirs = stamp_at(sandboxes.get(), "");
    if (!theirs) return nullptr;
    auto& [folder, stamp] = known_[std::string(parent_of(path))];
    if (folder && stamp.same_entry(*theirs)) return folder;
    Descriptor opened = open_parent(path);
    if (!opened) return nullptr;
    const auto ours = stamp_at(opened.get(), "");
    errno = EXDEV;
    if (!ours || !ours->same_entry(*theirs)) return nullptr;
    stamp = *ours;
    return folder = std::make_shared<const Descriptor>(std::move(opened));
  }

  /// An idle sandbox is to hold none, so call this before each wait. It gives how long that may last.
  Deadline let_go() {
    if (expiry_.passed()) known_.clear();
    return known_.empty() ? Deadline() : expiry_;
  }

 private:
  /// The sandbox would not show that the user has moved the project itself.
  static constexpr std::chrono::milliseconds lifetime{50};
  static constexpr std::size_t most_known = 32;

  ByPath<std::pair<Folder, Stamp>> known_;
  Deadline expiry_{lifetime};
};

}  // namespace tenon::workspace
