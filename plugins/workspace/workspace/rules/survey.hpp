// Finds the folders that add rules: a nested repository, or a link that a rule names. Either can close a file
// anywhere else in the project, which nothing on the way to that file shows.
//
// The folders nearest the root are looked at each time, up to a fixed effort, and that is all of a small
// project. The rest of a large one is walked in the background, and what that finds is kept for later
// processes.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "disk/exact.hpp"
#include "rules/layout.hpp"

namespace tenon::workspace {

/// Whether that one folder adds rules.
bool is_notable(const Layout& layout, const std::string& folder);

/// Any thread may use it.
class Survey {
 public:
  explicit Survey(const Layout& layout) : layout_(layout) {}

  Folders notable();

 private:
  bool is_current() const;
  void recall_far_part();
  void walk_far_part(const std::stop_token& stop);

  const Layout& layout_;
  std::mutex mutex_;
  Folders near_;
  /// The folders that gave it. Empty where one was changing.
  Entries listed_;
  bool complete_ = false;
  Folders far_;
  std::int64_t far_recalled_ = 0;
  std::jthread walker_;
};

}  // namespace tenon::workspace
