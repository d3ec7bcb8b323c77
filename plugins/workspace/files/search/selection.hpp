// A tool's glob: without a slash it names files at any depth, and with one it starts at the searched folder.
#pragma once

#include <set>

#include "tenon/support/glob.hpp"

namespace tenon::files {

class Selection {
 public:
  /// A leading `!` selects all others.
  explicit Selection(std::string_view pattern);

  bool matches(std::string_view relative) const;
  /// Options that spare ripgrep most other files. Its own --glob would override .gitignore.
  std::vector<std::string> ripgrep_options() const;

 private:
  bool negated_;
  std::set<std::string> names_;
  std::vector<Glob> globs_;
};

}  // namespace tenon::files
