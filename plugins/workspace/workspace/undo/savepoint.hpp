// What one command has changed unasked, so that it has changed nothing if it is then refused.
#pragma once

#include <shared_mutex>

#include "undo/keeper.hpp"

namespace tenon::workspace {

class Savepoint {
 public:
  /// `folder` is made when it is first needed, and goes with this.
  Savepoint(const Layout& layout, std::string folder) : layout_(layout), folder_(std::move(folder)) {}
  Savepoint(const Savepoint&) = delete;
  Savepoint& operator=(const Savepoint&) = delete;
  ~Savepoint();

  /// Just before the step. `stamp` is that of its path, from before any keeper gave the file another name.
  /// False if what is there cannot be kept.
  bool save(const Step& step, const std::optional<Stamp>& stamp);
  /// For a path at which nothing was, unless it is saved already.
  void add_new(const std::string& path) { edits_.try_emplace(path); }
  void forget(const std::string& path) { edits_.erase(path); }
  /// Its files that have changed after that time, by the clock that stamps files.
  std::set<std::string> changed_since(std::int64_t nanoseconds) const;
  /// `keeper` may be null. The caller holds none of the workspace's locks.
  Result<> roll_back(std::shared_mutex& places, Keeper* keeper);

 private:
  bool store(const Step& step, const Stamp& stamp, Edit& edit);
  Result<> open_history();

  const Layout& layout_;
  std::string folder_;
  std::optional<History> history_;
  Edits edits_;
  std::uint64_t files_stored_ = 0;
  std::uint64_t bytes_copied_ = 0;
};

}  // namespace tenon::workspace
