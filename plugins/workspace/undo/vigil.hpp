// A killed host cannot note what its last command changed. This leaves enough on the disk to work that out
// later: what was where, when the command began, and when the host died.
#pragma once

#include "change/watchdog.hpp"
#include "undo/history.hpp"

namespace tenon::workspace {

class Vigil {
 public:
  /// `listing` has a record of each entry that is there now, and of each ignored folder.
  static Result<std::unique_ptr<Vigil>> start(const History& history, std::string_view listing);
  Vigil(const Vigil&) = delete;
  Vigil& operator=(const Vigil&) = delete;
  ~Vigil();

  static std::string record(const std::string& relative, const Original& original, bool ignored = false);
  /// A later record of a path replaces an earlier one.
  Result<> amend(const std::string& relative, const Original& original);
  /// While it is set, changes are the agent's.
  void set_busy(bool busy);

 private:
  explicit Vigil(std::string path) : path_(std::move(path)) {}

  std::string path_;
  Descriptor file_;
  bool busy_ = false;
  std::optional<Watchdog> watchdog_;
};

/// Adds to the log what a killed host left unnoted, if it left any. The caller holds the log's lock.
Result<> note_unnoted(const Layout& layout, const History& history);

}  // namespace tenon::workspace
