// An index of the project's entries that tells what has changed since it was last asked.
//
// A folder is polled or watched. Polling compares its change time and needs no set-up, and closing an
// inotify descriptor can take longer than a whole short command. So folders get watches only once a tree
// has been asked several times, or where the contents of files matter. One that can get none stays polled.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <unordered_map>

#include "disk/exact.hpp"

namespace tenon::workspace {

struct Delta {
  std::optional<Stamp> before;
  std::optional<Stamp> after;
};
using Deltas = std::map<std::string, Delta, std::less<>>;

class Tree {
 public:
  struct Folder {
    Stamp stamp;
    std::map<std::string, Stamp, std::less<>> entries;
    int watch = -1;
    bool recent = false;  ///< It was listed so soon after a change that the next might get the same time.
  };

  /// With `contents`, an edit of a file is a change too. `enters` says which folders to index.
  Tree(std::string root, bool contents, std::function<bool(const std::string&)> enters);

  /// Brings the index up to date. The first time, it reports nothing. With `reopen`, a folder that its
  /// owner cannot list is made listable. After an error, the next poll goes on from there.
  Result<> poll(bool reopen);
  /// The net changes that polls have found, until they are taken.
  const Deltas& deltas() const { return deltas_; }
  Deltas take_deltas() { return std::exchange(deltas_, {}); }

  const std::map<std::string, Folder, std::less<>>& folders() const { return folders_; }
  /// The folders that could not be listed.
  const std::set<std::string>& sealed() const { return sealed_; }
  /// From now on, notices also a replacement of `path` that gets the same inode.
  void pin(const std::string& path, const Stamp& stamp);

 private:
  struct Stale {
    bool whole = false;
    std::map<std::string, bool> names;  ///< Each with whether it was written to.
  };

  void read_events();
  Result<> update(const std::string& path, const Stale& stale, bool reopen);
  void watch(const std::string& path, Folder& folder, int descriptor);
  void compare(const std::string& path, Folder& folder, const std::string& name,
               const std::optional<Stamp>& now, bool written);
  void forget(const std::string& path);
  void report(const std::string& path, const std::optional<Stamp>& before, const std::optional<Stamp>& after);

  std::string root_;
  bool contents_;
  std::function<bool(const std::string&)> enters_;
  std::map<std::string, Folder, std::less<>> folders_;
  std::set<std::string> polled_;
  std::set<std::string> sealed_;
  std::map<std::string, Stale> stale_;
  Deltas deltas_;
  Descriptor events_;
  std::unordered_map<int, std::string> watched_;
  std::size_t polls_ = 0;
};

}  // namespace tenon::workspace
