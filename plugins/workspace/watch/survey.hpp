// The entries that the rules name, as they are now.
#pragma once

#include <map>
#include <string>

#include "rules/layout.hpp"
#include "watch/tree.hpp"

namespace tenon::workspace {

struct Guarded {
  Stamp stamp;
  std::optional<std::string> target;  ///< Of a link.
};

struct Survey {
  Rules rules;
  Folders notable;  ///< They hold a repository, or a link that a rule names.
  std::map<std::string, Guarded, std::less<>> guarded;
  std::map<std::string, Stamp, std::less<>> parents;  ///< The project's folders above those.
  std::set<std::string> sealed;

  static Survey take(const Layout& layout, Tree& tree);

  /// Equal for two surveys that call for the same mounts, on the same files.
  std::string signature() const;
  /// The rule by which `path` is closed to writes although its folder is not, or null.
  const Ruling* boundary(std::string_view path, const Owners& unlock) const;
};

}  // namespace tenon::workspace
