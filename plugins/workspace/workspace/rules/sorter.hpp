// Tells the files that people write from those that builds and installs make.
#pragma once

#include <functional>
#include <memory>

#include "common/ignore_file.hpp"
#include "disk/exact.hpp"
#include "disk/paths.hpp"
#include "rules/layout.hpp"

namespace tenon::workspace {

enum class Sort : std::uint8_t {
  source,
  ignored,    ///< By git. It may be anything, such as data or local settings.
  generated,  ///< By its name, or that of its folder, or a mark that a build has left there.
};

/// It remembers each folder that it has seen.
class Sorter {
 public:
  /// `believes` says whether a mark, such as CACHEDIR.TAG, speaks for its folder.
  explicit Sorter(const Layout& layout, std::function<bool(const std::string& mark)> believes = {})
      : layout_(layout), believes_(std::move(believes)) {}

  /// `path` is in the project, and need not exist.
  Sort sort_of(const std::string& path, bool is_folder);
  /// To be told of each change, since some bear on other files.
  void notice(const std::string& path);
  void forget() {
    folders_.clear();
    index_is_current_ = false;
  }

 private:
  /// The patterns of one file, and of those that it overrules.
  struct Patterns {
    std::string base;
    IgnoreFile file;
    std::shared_ptr<const Patterns> weaker;
  };
  struct Folder {
    Sort sort = Sort::source;
    std::shared_ptr<const Patterns> patterns;
  };

  const Folder& folder_at(std::string_view name);
  Folder root_folder() const;
  /// Whether git tracks that file, or one in that folder. No pattern or mark speaks for such a file.
  bool is_tracked(const std::string& path, bool is_folder);
  static Sort sort_in(const Folder& parent, const std::string& path, bool is_folder);
  static void add_patterns(Folder& folder, const std::string& base, const std::string& file);

  const Layout& layout_;
  std::function<bool(const std::string&)> believes_;
  ByPath<Folder> folders_;
  bool index_is_current_ = false;
  std::optional<Stamp> index_;
  std::string work_tree_;
  std::vector<std::string> tracked_;
};

}  // namespace tenon::workspace
