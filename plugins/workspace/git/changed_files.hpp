// The result of a tool that changes files of the work tree.
#pragma once

#include "repository.hpp"

namespace tenon::git {

struct ChangedFiles {
  Words paths;
  std::uint64_t count = 0;
  static constexpr auto fields =
      tenon::fields(field("paths", &ChangedFiles::paths, "The first 500 files that it applied to"),
                    field("count", &ChangedFiles::count));

  static ChangedFiles of(const Repository& repository, const Words& names) {
    constexpr std::size_t most_listed = 500;
    ChangedFiles files{.count = names.size()};
    for (std::size_t i = 0; i < std::min(names.size(), most_listed); ++i)
      files.paths.push_back(repository.path_of(names[i]));
    return files;
  }

  /// Such as "Restored 2 files.", after `deed`.
  std::string text(std::string_view deed) const {
    return concat(deed, ' ', count, count == 1 ? " file.\n" : " files.\n");
  }
};

}  // namespace tenon::git
