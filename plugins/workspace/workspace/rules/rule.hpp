// Path rules. A rule names entries by their folder and their name, and covers all that lies below them.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/environment.hpp"
#include "tenon/contracts/workspace.hpp"
#include "tenon/support/glob.hpp"

namespace tenon::workspace {

using Owners = std::vector<std::string>;

/// What a rule says, apart from where.
struct Ruling {
  Access access = Access::read_only;
  std::string pattern;
  std::string origin = "default";
  std::string hint;
  std::string owner;
  /// It gives way to the setting workspace.allow, and does not reach into dependencies.
  bool yields = false;
};

class Rule {
 public:
  static Rule exact(std::string_view path, Ruling ruling);
  /// For each of `names`, which must outlive it.
  static Rule for_any_of(std::span<const std::string_view> names, std::string base, std::string between,
                         Ruling ruling);
  /// For `name` in the folders below `base` that match `between`, or in `base` itself if that is empty.
  Rule(std::string base, std::string between, std::string name, Ruling ruling);

  const Ruling& ruling() const { return ruling_; }
  const std::string& base() const { return base_; }
  const std::string& name() const { return name_; }
  bool name_is_plain() const { return plain_; }
  /// It closes nothing, but takes its paths from the rules that yield.
  bool opens() const { return ruling_.access == Access::writable; }
  /// Whether a link at `path` would give a name that it covers to another file.
  bool passes(std::string_view path) const;
  bool spans_folders() const { return !between_.empty(); }
  /// Whether it applies at any depth. Such a rule stops at `.git`, where a branch may have any name.
  bool floats() const { return between_.starts_with("**"); }

  bool applies_in(std::string_view folder) const;
  bool fits(std::string_view name) const;
  bool covers(std::string_view path) const;

  Rule moved_to(std::string base) const;
  /// One that covers the same paths, whatever the case of their ASCII letters.
  Rule in_any_case() const;
  /// As a Glob over absolute paths.
  std::string glob() const;

 private:
  std::string base_;
  std::string between_;
  std::string name_;
  Ruling ruling_;
  Glob folders_;
  bool plain_;
  std::span<const std::string_view> names_;
  bool any_case_ = false;
  std::string ending_;  // What every fitting name ends with, which spares most names the matcher.
};

using Rules = std::vector<Rule>;

/// Whether a path from the root lies where package managers and builds put other people's files.
bool is_a_dependency(std::string_view relative);
/// The same, but not for the folders in which people keep their submodules too.
bool is_fetched(std::string_view relative);

/// The first of the strictest rules that cover `path`, or null.
const Ruling* strictest(const Rules& rules, std::string_view path, const Owners& unlock = {});

/// A link on the way to a protected name would give that name to any file. This is the rule that forbids one
/// at `path`, or null.
const Ruling* forbidding_link(const Rules& rules, std::string_view path);

/// Adds the rules that `ruling.pattern` stands for. docs/workspace.md gives the syntax.
Result<> add_pattern(Rules& rules, const Ruling& ruling, const std::string& root, const std::string& home);

}  // namespace tenon::workspace
