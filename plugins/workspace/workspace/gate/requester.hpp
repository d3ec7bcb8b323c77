// The thread whose call waits at the gate: its memory, and where its paths lead. Failures leave their cause
// in errno.
//
// What it says is copied once, and only the copy is judged and used. So nothing is gained by changing an
// argument, or a link, while the gate works.
#pragma once

#include <span>

#include "common/landlock.hpp"
#include "disk/exact.hpp"
#include "gate/calls.hpp"

namespace tenon::workspace {

/// Where a path leads, in the sandbox.
struct Route {
  /// It holds no link before its last name.
  std::string path;
  /// The folder that holds it.
  Descriptor folder;
  std::vector<std::string> links;
  /// `path` is a link in /proc to something without a name, such as a pipe or a deleted file.
  bool nameless = false;
};

/// An absolute path without `.`, `..` and doubled slashes. It leads to the same place if there is no link on
/// the way.
std::string without_dots(std::string_view whole);

class Requester {
 public:
  /// `root` is the sandbox's root folder. Where that is the machine's own, `sights` stand in for its mounts.
  Requester(pid_t thread, int root, const landlock::Sights* sights)
      : thread_(thread), root_(root), sights_(sights) {}

  bool read(std::uint64_t address, std::span<char> into) const;
  std::optional<std::string> text_at(std::uint64_t address) const;
  /// As an absolute path, which is otherwise as it was given. `flags` may have AT_EMPTY_PATH.
  std::optional<std::string> path_for(const Naming& naming, unsigned flags) const;
  std::optional<std::string> absolute(int folder, std::string path) const;

  /// With `last_too`, a link in the last place stands for its target.
  std::optional<Route> follow(std::string_view whole, bool last_too) const;
  /// It follows no link, and fails with ELOOP or EAGAIN where that takes follow().
  Descriptor open(const std::string& whole, unsigned flags, mode_t mode = 0) const;

  /// For a path without links.
  bool sees(std::string_view path) const;
  bool has_own_mounts() const { return sights_ == nullptr; }

  pid_t thread() const { return thread_; }
  std::string program() const { return status_field("Name:"); }
  /// Nothing once it has ended.
  std::optional<mode_t> umask() const;
  std::vector<std::string> arguments() const;
  /// Whether any process of its sandbox has a file locked.
  bool sandbox_holds_a_lock() const;
  /// The path of its terminal.
  std::optional<std::string> terminal() const;
  Descriptor copy_of_descriptor(int number) const;

 private:
  bool follow(std::string_view whole, bool last_too, Route& route) const;
  std::optional<std::string> target_of(const Route& route) const;
  std::string status_field(std::string_view label) const;

  pid_t thread_;
  int root_;
  const landlock::Sights* sights_;
};

}  // namespace tenon::workspace
