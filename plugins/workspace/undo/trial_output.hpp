// The build output that trials have left in a project. It is Tenon's own: a later trial may replace it
// without keeping a copy, and no undo stops for it.
#pragma once

#include <unordered_map>

#include "undo/history.hpp"

namespace tenon::workspace {

class TrialOutput {
 public:
  explicit TrialOutput(const Layout& layout) : layout_(layout) {}

  /// Whether `path`, which has that stamp, is as a trial left it.
  bool holds(const std::string& path, const std::optional<Stamp>& stamp);
  /// When it last grew, in nanoseconds, or 0.
  std::int64_t last_added() const { return stamp_of(file()).value_or(Stamp()).modified; }
  /// Adds what these edits left, and forgets what has changed since. The caller runs the trial.
  void add(const Edits& edits);

 private:
  std::string file() const { return layout_.project_state() + "/trial-output"; }
  void load();

  const Layout& layout_;
  std::optional<Stamp> loaded_;
  std::unordered_map<std::string, Mark> marks_;
};

}  // namespace tenon::workspace
