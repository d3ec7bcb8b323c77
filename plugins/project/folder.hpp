// A folder that is listed once, so that asking for a name costs no system call.
#pragma once

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::project {

class Folder {
 public:
  /// A folder that cannot be listed is empty.
  explicit Folder(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }

  /// Whatever is no folder counts, so that a pipe in a manifest's place is reported when it is read.
  bool has_file(std::string_view name) const;
  bool has_folder(std::string_view name) const;

  /// The first of `names` that is a file here, or "".
  std::string_view first_file(std::initializer_list<std::string_view> names) const;

  /// The names that match a glob, in order.
  std::vector<std::string> matching(std::string_view pattern) const;

  /// The folders here that are not hidden, in order.
  std::vector<std::string> subfolders() const;

 private:
  std::filesystem::path path_;
  std::map<std::string, bool, std::less<>> is_folder_;
};

}  // namespace tenon::project
