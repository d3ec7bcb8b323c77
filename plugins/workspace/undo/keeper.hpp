// Keeps what an undo needs. A shell gives no warning before it writes, so each file's content is secured
// at the start: as the name of git's blob, or else as a copy.
#pragma once

#include <string>
#include <unordered_map>

#include "undo/vigil.hpp"
#include "watch/tree.hpp"

namespace tenon::workspace {

class Keeper {
 public:
  Keeper(const Layout& layout, std::string_view id) : layout_(layout), history_(layout, id) {}
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  /// Frees the copies of the files that did not change.
  ~Keeper();

  Result<> start(const Tree& tree, const Rules& rules);
  /// Before a tool changes `path`, which may be where start() made no copies.
  Result<> secure(const std::string& path);
  Result<> note(const std::string& path, const Delta& delta, bool by_agent);
  /// Set before the agent may change files, and cleared once all its changes are noted.
  Result<> set_busy(bool busy, const Tree& tree);

 private:
  Result<> copy(const std::string& path, const Stamp& stamp);
  Original original_of(const std::string& path, const std::optional<Stamp>& stamp) const;
  bool is_ignored(std::string_view path) const;

  const Layout& layout_;
  History history_;
  Descriptor log_;
  Descriptor copies_;
  Folders ignored_;
  std::unordered_map<std::string, Original> originals_;
  Edits edits_;
  std::unique_ptr<Vigil> vigil_;
  bool started_ = false;
};

}  // namespace tenon::workspace
