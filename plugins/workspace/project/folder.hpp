// A folder that is listed once, so that asking for a name costs no system call.
#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::project {

class Folder {
 public:
  /// With `if_small`, a folder of hundreds of entries is asked for each name instead, and has none to match.
  /// Its cost then does not grow with its size.
  enum class Listing : std::uint8_t { whole, if_small };

  /// A folder that cannot be listed is empty.
  explicit Folder(std::filesystem::path path, Listing listing = Listing::whole);

  const std::filesystem::path& path() const { return path_; }
  bool is_listed() const { return listed_; }

  /// Whatever is no folder counts, so that a pipe in a manifest's place is reported when it is read.
  bool has_file(std::string_view name) const { return is_folder(name) == false; }
  bool has_folder(std::string_view name) const { return is_folder(name) == true; }
  /// `file` may lie deeper.
  bool has_program(std::string_view file) const;

  /// The first of `names` that is a file here, or "".
  std::string_view first_file(std::initializer_list<std::string_view> names) const;

  /// The names that match a glob, in order.
  std::vector<std::string> matching(std::string_view pattern) const;
  /// The names that end so, in order.
  std::vector<std::string> ending_in(std::initializer_list<std::string_view> endings) const;

  /// The folders here that are neither hidden nor links, in order.
  std::vector<std::string> subfolders() const;

 private:
  struct Entry {
    std::string name;
    bool is_folder = false;
    bool is_link = false;
  };

  /// Nothing where the name is absent.
  std::optional<bool> is_folder(std::string_view name) const;

  std::filesystem::path path_;
  std::vector<Entry> entries_;
  bool listed_ = true;
};

}  // namespace tenon::project
