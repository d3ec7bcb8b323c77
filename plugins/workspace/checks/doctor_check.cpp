#include "doctor_check.hpp"

#include "output/programs.hpp"
#include "tenon/contracts/doctor.hpp"
#include "tenon/contracts/project.hpp"
#include "tenon/contracts/sandbox.hpp"
#include "tenon/support/quoting.hpp"

namespace tenon::checks {
namespace {

using Findings = std::vector<doctor::Finding>;

struct Need {
  const project::CommandPlan* plan = nullptr;
  std::string program;
  /// A shell command that succeeds where it is installed. It runs none of the project's code.
  std::string test;
};

/// `on_path` looks where package managers put a project's programs too, in its folder and those above.
constexpr std::string_view probe_functions = R"(top=$PWD
on_path() {
  command -v -- "$1" && return
  for (( ; ; )); do
    [[ -x node_modules/.bin/$1 || -x vendor/bin/$1 ]] && return
    [[ $PWD != "$top" && $PWD != / ]] && cd .. || return
  done
}
# A wrapper has its program, or can download it.
downloaded() { [[ ! -d $1 ]] || compgen -G "$HOME/$2" || (( $(grep -c : /proc/net/dev) > 1 )); }
importable() {
  "$1" -c 'import sys; del sys.path[0]; import importlib.util as it; sys.exit(not it.find_spec(sys.argv[1]))' "$2"
}
)";

void add_needs(const project::CommandPlan& plan, std::string_view starter, std::vector<Need>& needs) {
  const auto words = split(starter, ' ');
  const auto path = words.front();
  const std::string name(path.substr(path.rfind('/') + 1));
  // A script's other words may be its own functions, files that it builds, or for another system.
  if (!is_known_program(name) && (contains(path, "/") || !plan.command.starts_with(path))) return;
  if (name == "gradlew")
    return needs.push_back({&plan, name, "downloaded gradle/wrapper '.gradle/wrapper/dists/*/*/*.ok'"});
  if (name == "mvnw") return needs.push_back({&plan, name, "downloaded .mvn/wrapper '.m2/wrapper/dists/*'"});
  // Yarn's Plug'n'Play keeps no folder of programs.
  needs.push_back(
      {&plan, name,
       concat("on_path ", shell_word(path), is_node_dependency(name) ? " || [[ -e $top/.pnp.cjs ]]" : "")});
  if (words.size() < 3 || !is_known_program(words.back())) return;
  const auto environment = path.substr(0, path.find("/bin/"));
  needs.push_back({&plan, std::string(words.back()),
                   contains(path, "/")
                       ? concat("ls -d ", shell_word(environment), "/lib/*/site-packages/", words.back())
                       : concat("importable ", shell_word(path), ' ', words.back())});
}

doctor::Finding finding_for(const Need& need) {
  // The alternatives do without the command's own program, and still need those of its scripts.
  const bool has_way_around = !need.plan->alternatives.empty() && !is_node_dependency(need.program);
  return {doctor::Health::warning,
          concat(absence_of(need.program), ", so the check `", need.plan->command, "` cannot run",
                 has_way_around ? concat(". `project check` tries `",
                                         join(need.plan->alternatives, "`, then `"), "` in its place")
                                : ""),
          install_hint(need.program)};
}

/// It asks inside the sandbox, since that is where the checks run.
Result<Findings> check_programs(const Nothing& /*input*/, Call& call) {
  TENON_TRY(profile, call.use(project::profile));
  Findings findings;
  for (const auto& gap : profile.unchecked) {
    findings.push_back({doctor::Health::warning, concat("not checked: ", gap),
                        "Name the commands under project.validationCommands in tenon.json."});
  }
  std::vector<Need> needs;
  for (const auto& plan : profile.plans) {
    for (const auto& program : plan.programs) add_needs(plan, program, needs);
  }
  if (needs.empty()) return findings;
  std::string script(probe_functions);
  for (const Need& need : needs) {
    script += concat("(cd ", shell_word("./" + need.plan->folder), " && { ", need.test,
                     "; }) >/dev/null; echo $?\n");
  }
  const auto probed = sandbox::run(call, {.arguments = {"bash"}, .timeout_ms = 20'000}, script);
  // The sandbox has a check of its own, which says why it does not start.
  if (!probed) return findings;
  const auto statuses = split(probed->out, '\n');
  std::vector<std::string> absent;
  for (std::size_t i = 0; i < needs.size() && i + 1 < statuses.size(); ++i) {
    if (statuses[i] == "0" || has(absent, needs[i].program)) continue;
    absent.push_back(needs[i].program);
    findings.push_back(finding_for(needs[i]));
  }
  if (absent.empty() && !probed->timed_out)
    findings.push_back({doctor::Health::ok, "the programs of the project's checks are installed"});
  return findings;
}

}  // namespace

void add_doctor_check(Module& module) {
  module.contribute("doctorCheck", "checks", check_programs);
}

}  // namespace tenon::checks
