// What the module tells the mounter to do, in order.
#pragma once

#include "frames.hpp"

namespace tenon::sandbox {

struct MountStep {
  enum Action : char {
    bind = 'w',
    bind_read_only = 'r',
    bind_device = 'd',
    rebind_read_only = 'o',  ///< Of the sandbox's own `path`.
    /// `source` has three lines: what is shown, where changes go, and an empty folder beside that.
    overlay = 'v',
    tmpfs = 't',
    terminals = 'p',
    link = 'l',
    seal = 's'
  };

  Action action = seal;
  std::string path;
  /// A path of the host, the size of a tmpfs, or a link's target.
  std::string source;
  /// The sandbox's own folder below which the mount point may be made. Empty where it must exist.
  std::string made_below;
};

inline std::string pack_steps(const std::vector<MountStep>& steps) {
  std::string packed;
  for (const auto& [action, path, source, made_below] : steps)
    packed += pack({std::string(1, action), path, source, made_below});
  return packed;
}

inline std::vector<MountStep> unpack_steps(std::string_view packed) {
  const auto words = unpack(packed);
  std::vector<MountStep> steps;
  for (std::size_t i = 0; i + 3 < words.size(); i += 4)
    steps.push_back(
        {static_cast<MountStep::Action>(words[i].at(0)), words[i + 1], words[i + 2], words[i + 3]});
  return steps;
}

}  // namespace tenon::sandbox
