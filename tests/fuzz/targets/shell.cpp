// A command line, and then a rule.
#include "fuzz.hpp"
#include "rules/course.hpp"
#include "shell/wrappers.hpp"

void fuzz(std::string_view input) {
  using namespace tenon::policy;
  const auto line = take_part(input);
  ShellRules rules{.deny = {*read_rule("git push *", "")}};
  if (auto rule = read_rule(input, ""); passed(rule)) rules.allow.push_back(std::move(*rule));
  const Discovery discovery{[] { return std::vector<std::string>{"make test"}; },
                            [](const std::string& /*script*/) { return true; }};
  const Plan plan = plan_of(line);
  const Ruling ruling = judge(plan, rules, &discovery);
  const Ruling listed = judge(plan, rules, nullptr);
  expect(name_of(listed.decision) == "ask" || !course_of(line, plan, rules, listed).by_effect,
         "a rule decides first");

  const Script script = parse_script(line);
  expect(script.hazards.empty() || name_of(ruling.decision) != "allow", "no rule allows a hazard");
  for (const Command& command : script.commands) {
    const auto& words = command.words;
    if (words.size() < 2 || !words[0].literal() || !words[1].literal()) continue;
    if (words[0].text == "git" && words[1].text == "push")
      expect(name_of(ruling.decision) == "deny", "a denied command is denied wherever it stands");
  }
}
