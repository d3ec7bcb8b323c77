#include "rules/judge.hpp"

#include <algorithm>

#include "tenon/support/encoding.hpp"

namespace tenon::policy {
namespace {

/// Keeps a ruling on a huge script readable.
constexpr std::size_t most_parts = 100;

std::string excerpt(std::string text) {
  constexpr std::size_t longest = 200;
  if (text.size() <= longest) return text;
  return concat(utf8_prefix(text, longest), "...");
}

struct Finding {
  const Rule* rule = nullptr;
  const Pattern* pattern = nullptr;
  Match match = Match::no;
};

/// For each step, the rule that fits it best. `fit` is (rule, pattern, words) -> Match.
template <class Fit>
void find_rules(const std::vector<Rule>& rules, const std::vector<Step>& steps,
                std::vector<Finding>& findings, Fit fit) {
  for (const Rule& rule : rules) {
    Match whole = Match::yes;
    for (std::size_t i = 0; rule.patterns.size() > 1 && i < rule.patterns.size(); ++i) {
      Match best = Match::no;
      for (const Step& step : steps) best = std::max(best, fit(rule, rule.patterns[i], step.words));
      whole = std::min(whole, best);
    }
    for (std::size_t i = 0; i < steps.size(); ++i) {
      for (const Pattern& pattern : rule.patterns) {
        if (findings[i].match >= whole) break;
        const Match match = std::min(whole, fit(rule, pattern, steps[i].words));
        if (match > findings[i].match) findings[i] = {&rule, &pattern, match};
      }
    }
  }
}

class Judgement {
 public:
  Judgement(const Plan& plan, const ShellRules& rules)
      : plan_(plan), denied_(plan_.steps.size()), asked_(plan_.steps.size()), allowed_(plan_.steps.size()) {
    const auto catches = [](const Rule&, const Pattern& pattern, const Words& words) {
      return pattern.catches(words);
    };
    find_rules(rules.deny, plan_.steps, denied_, catches);
    find_rules(rules.ask, plan_.steps, asked_, catches);
    allow(rules.allow);
  }

  /// `rules` must outlive this.
  void allow(const std::vector<Rule>& rules) {
    find_rules(rules, plan_.steps, allowed_,
               [](const Rule& rule, const Pattern& pattern, const Words& words) {
                 return rule.allows(pattern, words) ? Match::yes : Match::no;
               });
  }

  /// The programs of the steps that no rule allows yet.
  std::vector<std::string> unmatched_programs() const {
    std::vector<std::string> programs;
    for (std::size_t i = 0; i < plan_.steps.size(); ++i) {
      if (allowing(i) == nullptr) programs.push_back(plan_.steps[i].words[0].text);
    }
    std::ranges::sort(programs);
    programs.erase(std::ranges::unique(programs).begin(), programs.end());
    return programs;
  }

  Ruling ruling(bool vouched) const {
    Ruling ruling{
        {.decision = Decision::allow, .rule = "empty", .origin = "built in", .reason = "it runs nothing"}};
    int weight = -1;
    const auto add = [&](Part part, bool by_rule) {
      // Of two that ask, the one with a rule behind it says more.
      const int own = 2 * static_cast<int>(part.decision) + (by_rule ? 1 : 0);
      if (own > weight) static_cast<Part&>(ruling) = part;
      weight = std::max(weight, own);
      if (ruling.parts.size() < most_parts) ruling.parts.push_back(std::move(part));
    };
    for (std::size_t i = 0; !vouched && i < plan_.hazards.size(); ++i) {
      const Hazard& hazard = plan_.hazards[i];
      const auto text = excerpt(hazard.text);
      add({text, Decision::ask, std::string(hazard.reason), "built in",
           concat('`', text, "` is allowed by no rule: ", hazard.reason)},
          false);
    }
    for (std::size_t i = 0; i < plan_.steps.size(); ++i) {
      const auto text = excerpt(spelling(plan_.steps[i].words));
      const auto by = [&](const Rule& rule, Decision decision, std::string_view verb) {
        add({text, decision, rule.text, rule.origin,
             concat('`', text, "` ", verb, " the rule `", rule.text, "` (", rule.origin, ')')},
            true);
      };
      if (denied_[i].match == Match::yes) {
        by(*denied_[i].rule, Decision::deny, "is denied by");
      } else if (asked_[i].match == Match::yes) {
        by(*asked_[i].rule, Decision::ask, "asks by");
      } else if (const Rule* doubt = denied_[i].rule != nullptr ? denied_[i].rule : asked_[i].rule) {
        by(*doubt, Decision::ask, "may turn out to match");
      } else if (plan_.steps[i].respelt) {
        continue;
      } else if (const Rule* rule = allowing(i)) {
        by(*rule, Decision::allow, "is allowed by");
      } else if (vouched) {
        add({text, Decision::allow, "validation command", "project",
             concat('`', text, "` validates the project")},
            false);
      } else {
        add({text, Decision::ask, "unmatched", "built in", concat("no rule allows `", text, '`')}, false);
      }
    }
    return ruling;
  }

 private:
  /// `timeout *` does not allow whatever it wraps, but `timeout 60 make *` allows that `make`.
  const Rule* allowing(std::size_t number) const {
    if (allowed_[number].rule != nullptr) return allowed_[number].rule;
    if (plan_.steps[number].respelt) return allowing(plan_.steps[number].wrapper);
    std::size_t place = 0;
    for (const Step* step = &plan_.steps[number]; step->wrapper != Step::none;
         step = &plan_.steps[step->wrapper]) {
      place += step->place;
      const Finding& outer = allowed_[step->wrapper];
      if (outer.rule != nullptr && outer.pattern->spells_out(place)) return outer.rule;
    }
    return nullptr;
  }

  const Plan& plan_;
  std::vector<Finding> denied_;
  std::vector<Finding> asked_;
  std::vector<Finding> allowed_;
};

}  // namespace

Ruling judge(const Plan& plan, const ShellRules& rules, const Discovery* discovery, bool vouched) {
  Judgement judgement(plan, rules);
  std::vector<Rule> shipped;
  std::vector<Rule> found;
  const auto append = [](std::vector<Rule>& all, std::vector<Rule> more) {
    std::ranges::move(more, std::back_inserter(all));
  };
  if (rules.inherit_defaults && discovery != nullptr && !vouched) {
    for (const auto& program : judgement.unmatched_programs())
      append(shipped, default_rules(program, discovery->only_checks));
    judgement.allow(shipped);
    if (!judgement.unmatched_programs().empty()) {
      for (const auto& command : discovery->validation_commands())
        append(found, rules_for_exactly(command, "project"));
      judgement.allow(found);
    }
  }
  return judgement.ruling(vouched);
}

}  // namespace tenon::policy
