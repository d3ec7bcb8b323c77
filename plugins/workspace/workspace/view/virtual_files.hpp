// The files that materializers put into a session's view. They are real files in the session's folder.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "rules/layout.hpp"

namespace tenon::workspace {

class VirtualFiles {
 public:
  VirtualFiles(const Layout& layout, std::string folder) : layout_(layout), folder_(std::move(folder)) {}

  /// Fixes the text of /agent/AGENTS.md, which start() then writes. Returns whether there are materializers.
  Result<bool> freeze_guide(const Link& link);
  /// Runs the materializers, unless that has been done.
  Result<> start(const Link& link);
  /// Runs them all again, as for a new session.
  Result<> restart(const Link& link);
  /// Hands changed memory files to their owners. `renew` runs the refreshed materializers too.
  Result<> synchronise(const Link& link, bool renew, const std::optional<Json>& context = {});

  /// The top folders, the memory folders, and the read-only files within those.
  std::vector<Area> areas() const;

 private:
  using Files = std::map<std::string, std::string>;
  struct Materializer {
    Json descriptor;
    Files files;
    std::string module() const { return std::string(text_of(descriptor, "module")); }
    bool is_memory() const { return is_true(descriptor, "memory"); }
  };

  static Result<std::vector<VirtualFile>> run(const Link& link, const Json& descriptor,
                                              const Materializing& input, const std::optional<Json>& context);
  Result<> fill(const Link& link);
  Result<> place(Materializer& owner, const std::vector<VirtualFile>& given);
  Result<> write(const std::string& path, const std::string& content, bool memory) const;
  const Materializer* claimant(const std::string& path, const Materializer& apart_from) const;
  Materializing unsaved(const Materializer& owner, const Link& link) const;
  void publish_areas();

  const Layout& layout_;
  std::string folder_;
  std::recursive_mutex running_;  // A materializer may call back into the workspace.
  bool started_ = false;
  bool busy_ = false;
  std::optional<std::string> frozen_guide_;
  std::vector<Materializer> materializers_;
  mutable std::mutex areas_mutex_;
  std::vector<Area> areas_;
};

}  // namespace tenon::workspace
