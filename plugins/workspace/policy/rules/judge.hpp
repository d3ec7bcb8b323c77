// Decides on a command line. It is a pure function of the rules and the parsed text.
#pragma once

#include <functional>

#include "rules/rule.hpp"
#include "shell/wrappers.hpp"
#include "tenon/contracts/policy.hpp"

namespace tenon::policy {

struct ShellRules {
  std::vector<Rule> allow;
  std::vector<Rule> ask;
  std::vector<Rule> deny;
  bool inherit_defaults = true;
};

/// What the project says. Each is asked only where no other rule allows a command.
struct Discovery {
  std::function<std::vector<std::string>()> validation_commands;
  std::function<bool(const std::string& script)> only_checks;
};

/// Without a `discovery`, the defaults are left out. In a `vouched` line, only a rule can ask or deny.
Ruling judge(const Plan& plan, const ShellRules& rules, const Discovery* discovery, bool vouched = false);

}  // namespace tenon::policy
