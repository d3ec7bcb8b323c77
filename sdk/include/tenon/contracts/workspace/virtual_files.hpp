// Files that modules supply.
#pragma once

#include "tenon/call.hpp"

namespace tenon::workspace {

struct VirtualFile {
  std::string path;
  std::optional<std::string> content;
  static constexpr auto fields = tenon::fields(
      field("path", &VirtualFile::path,
            "Absolute, in a top folder of its own, such as /contacts/7/profile.md"),
      field("content", &VirtualFile::content, "Text. It is absent for a file that was deleted"));
};

struct Materializing {
  std::vector<VirtualFile> save;
  static constexpr auto fields = tenon::fields(
      field("save", &Materializing::save, "Memory files that the agent changed, to store first").defaulted());
};

/// A contribution of this kind is `Result<std::vector<VirtualFile>>(const Materializing&, Call&)`, which
/// gives all its files and finds the run context in call.info(). Its descriptor may set:
///   "refreshed": true   it runs again at each workspace.refresh, instead of being frozen at the start
///   "memory": true      its files may be changed, and others added in their folders; they come back in
///   `save`
/// One that is plain data has "path" and "content" in its descriptor.
inline constexpr std::string_view materializer_kind = "materializer";

}  // namespace tenon::workspace
