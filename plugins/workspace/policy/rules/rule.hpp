// Shell rules: those of the settings, and the defaults.
#pragma once

#include <functional>

#include "rules/pattern.hpp"
#include "tenon/error.hpp"

namespace tenon::policy {

struct Rule {
  std::string text;
  std::string origin;
  /// One for each command in `text`. The rule applies only to a line that has them all.
  std::vector<Pattern> patterns;
  /// Options that take a command out of a default rule, separated by spaces.
  std::string_view except;
  /// If any are listed, all other options do so.
  std::string_view only;
  /// Its wildcards stand for names, so `*check*` does not fit `--check`.
  bool names_only = false;
  /// For one that runs a script: whether that is a check.
  std::function<bool(const std::string& script)> admits{};

  bool allows(const Pattern& pattern, const Words& command) const;
};

Result<Rule> read_rule(std::string_view text, std::string_view origin);

/// Each command of `command_line`, exactly as it stands there.
std::vector<Rule> rules_for_exactly(std::string_view command_line, std::string_view origin);

/// Those for `program` alone, so that a command pays for no others.
/// `only_checks` says whether a script does nothing else.
std::vector<Rule> default_rules(std::string_view program,
                                const std::function<bool(const std::string&)>& only_checks);

}  // namespace tenon::policy
