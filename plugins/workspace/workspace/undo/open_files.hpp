// The files that commands have open for writing. What a command leaves in a file is final when it closes
// that, and not when it ends, so that an edit by the user in between is not taken for the command's.
#pragma once

#include <atomic>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "tenon/support/file.hpp"

namespace tenon::workspace {

struct OpenFile {
  std::string sandbox;
  /// The names that it has had.
  std::set<std::string> paths;
  /// Without a watch, it counts as open until its sandbox is gone.
  unsigned opens = 0;
  /// Its sandbox is idle, so nothing is written.
  bool resting = false;
  int watch = -1;

  bool is_written() const { return opens > 0 && !resting; }
};

/// By identity.
class OpenFiles {
 public:
  void add(const std::string& path, std::uint64_t identity, const std::string& sandbox);
  OpenFile* find(std::uint64_t identity);
  void remove(std::uint64_t identity);
  std::vector<std::uint64_t> of_sandbox(const std::string& sandbox) const;
  void set_resting(std::uint64_t identity, bool resting);

  /// The files that were closed since the last time. True for one that someone else has written too.
  std::map<std::uint64_t, bool> take_closings();

  /// Any thread may ask these two. The descriptor is readable when there are closings.
  int descriptor() const { return descriptor_; }
  bool any_is_written() const { return written_ > 0; }

  template <class Test>
  bool is_any_written(Test path_counts) const {
    return std::ranges::any_of(files_, [&](const auto& entry) {
      return entry.second.is_written() && std::ranges::any_of(entry.second.paths, path_counts);
    });
  }
  const std::unordered_map<std::uint64_t, OpenFile>& all() const { return files_; }

 private:
  /// Keeps `written_` right.
  template <class Change>
  void alter(OpenFile& file, Change apply);

  Descriptor events_;
  std::atomic<int> descriptor_ = -1;
  std::atomic<int> written_ = 0;
  std::unordered_map<std::uint64_t, OpenFile> files_;
  std::unordered_map<int, std::uint64_t> watched_;
};

}  // namespace tenon::workspace
