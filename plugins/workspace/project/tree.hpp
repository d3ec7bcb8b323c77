// The project's folders and manifests, each read once, and the evidence that they give.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "folder.hpp"
#include "tenon/json.hpp"

namespace tenon::project {

/// Every path is relative to the root, which is "". What it hands out lasts as long as the tree.
class Tree {
 public:
  explicit Tree(Folder root);

  /// Listed only if it is small. The root always is.
  const Folder& folder(std::string_view path);
  const Folder& listed(std::string_view path);

  /// A file that is absent gives nothing; so does one that cannot be used, which also leaves evidence.
  std::optional<std::string> text(std::string_view file);
  /// Null unless `file` holds a JSON object.
  const Json& json(std::string_view file);
  /// Null unless `file` holds TOML.
  const Json& toml(std::string_view file);

  /// Records "FILE: FACT" on one line.
  void note(std::string_view file, std::string_view fact);
  const std::vector<std::string>& evidence() const { return evidence_; }

 private:
  std::filesystem::path root_;
  std::map<std::string, Folder, std::less<>> folders_;
  std::map<std::string, Json, std::less<>> manifests_;
  std::vector<std::string> evidence_;
};

/// `name` in `folder`, either of which may be empty.
std::string path_in(std::string_view folder, std::string_view name);
std::string_view folder_of(std::string_view path);
/// Whether `path` lies in `folder`, and is not that folder.
bool is_below(std::string_view path, std::string_view folder);
/// Where `path` leads from `folder`. Nothing where that is outside the project.
std::optional<std::string> resolve_from(std::string_view folder, std::string_view path);

/// The strings in a list, or the one string.
std::vector<std::string> strings_of(const Json& value);

}  // namespace tenon::project
