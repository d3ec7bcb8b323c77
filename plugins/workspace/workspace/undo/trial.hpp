// A session whose changes do not last, as for a check that Tenon starts by itself. New build output stays, so
// that the next build is quick.
#pragma once

#include "change/watchdog.hpp"
#include "undo/restore.hpp"

namespace tenon::workspace {

class Trial {
 public:
  static std::string folder_of(const Layout& layout) { return layout.project_state() + "/trial"; }

  /// Waits for the project's other trial, if there is one.
  static Result<std::unique_ptr<Trial>> begin(const Layout& layout, const Call& call);
  /// Ends one whose host and watchdog were both killed.
  static Result<> recover(const Layout& layout);

  /// Puts the files back. The trial's keeper must be gone.
  Result<Undone> end() const { return put_back(layout_); }

 private:
  Trial(const Layout& layout, Descriptor turn);
  static Result<Undone> put_back(const Layout& layout);

  const Layout& layout_;
  Descriptor turn_;
  Watchdog watchdog_;
};

}  // namespace tenon::workspace
