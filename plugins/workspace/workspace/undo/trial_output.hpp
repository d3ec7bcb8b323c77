// The build output that trials have left in a project. It is Tenon's own: a later trial may replace it
// without keeping a copy, and no undo stops for it.
#pragma once

#include "disk/paths.hpp"
#include "undo/history.hpp"

namespace tenon::workspace {

/// By absolute path.
using Marks = ByPath<Mark>;

class TrialOutput {
 public:
  /// Under another name, it is a list of its own.
  explicit TrialOutput(const Layout& layout, const char* name = "trial-output")
      : layout_(layout), name_(name) {}

  /// Whether `path`, which has that stamp, is as a trial left it.
  bool holds(const std::string& path, const std::optional<Stamp>& stamp);
  /// When it last grew, in nanoseconds, or 0.
  std::int64_t last_added() const { return stamp_of(file()).value_or(Stamp()).modified; }
  /// Adds what was left at these paths, and forgets what has changed since. The caller runs the trial.
  void add(const Marks& left);

 private:
  std::string file() const { return concat(layout_.project_state(), '/', name_); }
  void load(const Marks& outdated = {});

  const Layout& layout_;
  const char* name_;
  std::optional<Stamp> loaded_;
  Marks marks_;
};

}  // namespace tenon::workspace
