// From a path as some program printed it to the file in the project.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::checks {

/// Its paths are relative to the root.
struct Project {
  std::filesystem::path root;
  std::function<bool(const std::string&)> has_file;
  /// All its source files. It is costly, so it is asked only for a path that nothing else explains.
  std::function<std::vector<std::string>()> list_files;
  /// Where the command starts.
  std::string folder;
  /// The folder of each package, by the name that task runners print.
  std::map<std::string, std::string, std::less<>> packages;
};

class Locator {
 public:
  /// `project` must outlive it.
  Locator(const Project& project, std::string_view command);

  /// The program ran in `folder`, and `hints` are the folders that it named, from there. A path that leads
  /// to no file stays as it was printed.
  std::string locate(const std::string& file, const std::string& folder,
                     const std::vector<std::string>& hints);

 private:
  std::string search(const std::string& file, const std::vector<std::string>& folders);
  std::optional<std::string> only_file_ending_in(const std::string& ending,
                                                 const std::vector<std::string>& folders);
  /// Absolute where it lies outside the project.
  std::string from_root(const std::filesystem::path& path) const;

  const Project& project_;
  std::vector<std::string> named_in_command_;
  std::map<std::string, std::string> located_;
  /// Each path under its last name.
  std::optional<std::multimap<std::string, std::string>> files_;
};

}  // namespace tenon::checks
