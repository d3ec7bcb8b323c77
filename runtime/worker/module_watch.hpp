// Tells a running host that its folders of modules, or the user's trust, may have changed.
#pragma once

#include <chrono>
#include <optional>

#include "kernel/settings/places.hpp"

namespace tenon::runtime {

class ModuleWatch {
 public:
  enum class Part : std::uint8_t {
    installed,  ///< Bundles and trust, which take a few `stat` calls however many modules there are.
    placed,     ///< Modules in ordinary folders, which take one each.
  };

  /// `since` is from before the host read its modules. So a start need note nothing.
  explicit ModuleWatch(Part part, std::chrono::system_clock::time_point since = {})
      : part_(part), since_(since) {}

  /// Since the last look. It may say so without cause.
  bool sees_change(const Places& places);

  /// Returns once each `tenon module dev` for these folders has built the user's last edit.
  static bool wait_for_builds(const Places& places);

 private:
  Part part_;
  std::chrono::system_clock::time_point since_;
  /// Of all that it saw last.
  std::optional<std::uint64_t> digest_;
};

}  // namespace tenon::runtime
