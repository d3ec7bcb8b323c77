#include "shell_guard.hpp"

#include "contributions.hpp"
#include "rules/course.hpp"
#include "tenon/contracts/project.hpp"

namespace tenon::policy {
namespace {

/// The guard and then the sandbox ask about the same line, which is parsed once for both.
class LastPlan {
 public:
  std::shared_ptr<const Plan> of(std::string_view line) {
    const std::scoped_lock lock(mutex_);
    if (!plan_ || line != line_) {
      plan_ = std::make_shared<const Plan>(plan_of(line));
      line_ = line;
    }
    return plan_;
  }

 private:
  std::mutex mutex_;
  std::string line_;
  std::shared_ptr<const Plan> plan_;
};

Result<std::vector<Rule>> read_rules(const Instance& instance, std::string_view list) {
  const auto path = concat("permissions.shell.", list);
  TENON_TRY(texts, instance.settings<std::vector<std::string>>(path));
  std::vector<Rule> rules;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    TENON_TRY(rule, read_rule(texts[i], instance.source_of(concat(path, '.', i)).origin));
    rules.push_back(std::move(rule));
  }
  return rules;
}

Result<> load_rules(Instance& instance) {
  TENON_TRY(allow, read_rules(instance, "allow"));
  TENON_TRY(ask, read_rules(instance, "ask"));
  TENON_TRY(deny, read_rules(instance, "deny"));
  instance.emplace<ShellRules>(ShellRules{std::move(allow), std::move(ask), std::move(deny),
                                          is_true(instance.setting("permissions.shell"), "inheritDefaults")});
  return {};
}

Result<Verdict> guard_shell(const HookedCall& hooked, Call& call) {
  // Without a command it is a person's interactive shell.
  if (!member(hooked.input, "command").is_string()) return Verdict{};
  const auto command = text_of(hooked.input, "command");
  const auto& rules = call.state<ShellRules>();
  const auto plan = call.state<LastPlan>().of(command);
  const Ruling ruling = judge(*plan, rules, nullptr);
  if (ruling.decision == Decision::deny) return Verdict{Decision::deny, ruling.reason, ruling.refusal().hint};
  if (ruling.decision == Decision::allow) return Verdict{Decision::allow};
  const Course found = course_of(command, *plan, rules, ruling);
  if (found.by_effect) return Verdict{Decision::allow};
  // An "always" is for this rule's questions, and no others.
  std::vector<std::string> kinds;
  kinds.reserve(found.kinds.size());
  for (const std::string& kind : found.kinds)
    kinds.push_back(ruling.origin == "built in" ? kind : concat(kind, " (", ruling.rule, ')'));
  return Verdict{
      .decision = Decision::ask, .reason = ruling.reason, .details = Json::object({{"always", kinds}})};
}

}  // namespace

Result<Ruling> rule_on(const CommandLine& line, Call& call) {
  const auto& rules = call.state<ShellRules>();
  const auto discovered = [&] {
    // Without the project module nothing is discovered, so more commands ask.
    auto profile = call.use(project::profile);
    return profile && !profile->commands_untrusted ? std::move(profile->validation_commands)
                                                   : std::vector<std::string>();
  };
  const Discovery discovery{discovered, [&](const std::string& script) {
                              const auto verdict = call.use(project::judge_script, {script});
                              return verdict && !verdict->hazard;
                            }};
  return judge(*call.state<LastPlan>().of(line.command), rules, &discovery,
               line.validation && rules.inherit_defaults);
}

Result<Course> course_for(const CommandLine& line, Call& call) {
  const auto& rules = call.state<ShellRules>();
  const auto plan = call.state<LastPlan>().of(line.command);
  return course_of(line.command, *plan, rules, judge(*plan, rules, nullptr));
}

void add_shell_guard(Module& module) {
  module.init(load_rules);
  module.state<LastPlan>();
  module.guard("shell rules", {.names = {"sh", "shell"}}, guard_shell);
  module.service(judge_command, rule_on).read_only();
  module.service(course, course_for).read_only();
}

}  // namespace tenon::policy
