// A clone that was made with --shared or --reference keeps most of its objects in other repositories.
#pragma once

#include "tenon/support/file.hpp"

namespace tenon {

/// The real paths of those folders of objects, and of the ones that they borrow from in turn.
inline std::vector<std::string> borrowed_object_folders(const std::string& git_folder) {
  constexpr std::size_t most = 32;
  std::vector<std::string> folders{git_folder + "/objects"};
  for (std::size_t i = 0; i < folders.size() && i < most; ++i) {
    const std::string listed = read_file(folders[i] + "/info/alternates").value_or("");
    for (const auto line : split(listed, '\n')) {
      std::error_code missing;
      const auto real = std::filesystem::canonical(std::filesystem::path(folders[i]) / line, missing);
      if (!line.empty() && real.filename() == "objects" && !has(folders, real.native()))
        folders.push_back(real);
    }
  }
  folders.erase(folders.begin());
  return folders;
}

}  // namespace tenon
