// Decides on a command line. It is a pure function of the rules and the text.
#pragma once

#include <functional>

#include "rules/rule.hpp"
#include "tenon/contracts/policy.hpp"

namespace tenon::policy {

struct ShellRules {
  std::vector<Rule> allow;
  std::vector<Rule> ask;
  std::vector<Rule> deny;
  bool inherit_defaults = true;
};

/// `discovered` gives the project's validation commands. It is called at most once, where no other rule
/// allows a command. In a `vouched` line, only a rule can ask or deny.
Ruling judge(std::string_view command_line, const ShellRules& rules,
             const std::function<std::vector<std::string>()>& discovered, bool vouched = false);

}  // namespace tenon::policy
