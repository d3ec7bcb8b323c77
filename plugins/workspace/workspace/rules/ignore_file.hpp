// The patterns of a .gitignore. Each change needs them, and starting git takes a hundred times as long.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/support/glob.hpp"

namespace tenon::workspace {

class IgnoreFile {
 public:
  explicit IgnoreFile(std::string_view text);

  /// Whether the last pattern that matches ignores `path`, which is from the file's folder. Nothing where
  /// none matches. The folders above `path` are the caller's to ask about.
  std::optional<bool> ignores(std::string_view path, bool is_folder) const;

 private:
  struct Pattern {
    bool negated = false;
    bool only_folders = false;
    std::string name;
    /// In place of `name`, for one with a slash.
    std::optional<Glob> path;
  };

  std::vector<Pattern> patterns_;
};

}  // namespace tenon::workspace
