// Path rules. A rule names entries by their folder and their name, and covers all that lies below them.
#pragma once

#include <memory>
#include <string>
#include <vector>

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
};

class Rule {
 public:
  static Rule exact(std::string_view path, Ruling ruling);
  /// For `name` in the folders below `base` that match `between`, or in `base` itself if that is empty.
  Rule(std::string base, std::string between, std::string name, Ruling ruling);

  const Ruling& ruling() const { return ruling_; }
  const std::string& base() const { return base_; }
  const std::string& name() const { return name_; }
  bool name_is_plain() const { return plain_; }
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
  bool any_case_ = false;
  std::string ending_;  // What every fitting name ends with, which spares most names the matcher.
};

using Rules = std::vector<Rule>;

/// The first of the strictest rules that cover `path`, or null.
const Ruling* strictest(const Rules& rules, std::string_view path, const Owners& unlock = {});

/// A link on the way to a protected name would give that name to any file. This is the rule that forbids one
/// at `path`, or null.
const Ruling* forbidding_link(const Rules& rules, std::string_view path);

/// Adds the rules that `ruling.pattern` stands for. docs/workspace.md gives the syntax.
Result<> add_pattern(Rules& rules, const Ruling& ruling, const std::string& root, const std::string& home);

/// `path` with a leading `~` spelled out.
std::string with_home(std::string_view path, const std::string& home);

}  // namespace tenon::workspace
