// Puts back what a history says was changed.
#pragma once

#include "change/transaction.hpp"
#include "undo/keeper.hpp"

namespace tenon::workspace {

struct Restoring {
  bool dry_run = false;
  /// With neither, a file that someone else changed too is an error.
  bool partial = false;
  bool force = false;
  /// Sources get their old times too. Otherwise they get the present, so that a build sees that they changed.
  bool old_times = false;
  /// The history is that of an undo.
  bool redo = false;
  /// The edits that stay. They leave the history all the same.
  std::function<bool(const std::string& path, const Edit&)> spares;
  /// It keeps what is replaced.
  Keeper* keeper = nullptr;
};

/// What is restored leaves the history, and the rest stays in it.
Result<Undone> restore(const Layout& layout, const ProjectLock& held, const History& history,
                       const Restoring& how);

/// For an edit that is kept `in_project`: the one under whose path the file was left, or null.
class Holders {
 public:
  explicit Holders(const Edits& edits);
  const Edits::value_type* of(const Edits::value_type& lender) const;

 private:
  std::unordered_multimap<std::uint64_t, const Edits::value_type*> by_identity_;
};

}  // namespace tenon::workspace
