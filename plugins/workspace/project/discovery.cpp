#include "discovery.hpp"

#include <utility>

#include "plans.hpp"
#include "stacks/detectors.hpp"

namespace tenon::project {
namespace {

/// Stacks that tell how a project is laid out or driven, not what it is written in.
constexpr std::string_view supporting_stacks = "just make tauri desktop bridge monorepo";

/// Languages and build systems, then other modules' stacks by name, then the layout.
void order_stacks(std::vector<std::string>& stacks) {
  const auto order = split(
      "node deno rust go python cmake meson maven gradle dotnet ruby php elixir swift dart zig sbt haskell "
      "bazel "
      "just make * tauri desktop bridge monorepo",
      ' ');
  std::ranges::sort(stacks, {}, [&](const std::string& stack) {
    const auto place = std::ranges::find(order, has(order, stack) ? std::string_view(stack) : "*");
    return std::pair(place - order.begin(), stack);
  });
}

void classify(Profile& found) {
  auto languages = found.stacks;
  std::erase_if(languages, [](const auto& stack) { return is_among(stack, supporting_stacks); });
  for (const auto* driver : {"make", "just"}) {
    if (languages.empty() && has(found.stacks, driver)) languages.emplace_back(driver);
  }
  if (!languages.empty()) {
    found.kind = languages.size() == 1 ? languages.front() : "mixed";
    found.workspace = "single-package";
  }
  if (has(found.stacks, "tauri")) found.kind = "tauri";
  if (has(found.stacks, "monorepo")) found.workspace = "monorepo";
  if (languages.size() > 1) found.workspace = "mixed";
}

/// A manifest that does not parse gives no scripts, so the other parts' pass would hide it. Its own tool says
/// what is wrong with it, and runs nothing.
void expose_broken_manifests(Survey& survey) {
  if (survey.proposals.empty()) return;
  for (const Part& part : survey.parts.list) {
    Site site(survey, part);
    for (const auto& [file, command] :
         {std::pair("package.json", "npm run"), {"composer.json", "composer validate"}}) {
      if (site.json(file).is_null() && site.text(file)) site.propose({command, Role::build});
    }
  }
}

void run_detectors(Survey& survey) {
  for (const Part& part : survey.parts.list) {
    Site site(survey, part);
    for (const auto detect : {detect_node,  detect_deno,         detect_rust,   detect_go,     detect_python,
                              detect_cmake, detect_meson,        detect_maven,  detect_gradle, detect_dotnet,
                              detect_ruby,  detect_php,          detect_elixir, detect_swift,  detect_dart,
                              detect_zig,   detect_other_builds, detect_layout, detect_just,   detect_make}) {
      detect(site);
    }
  }
  expose_broken_manifests(survey);
  const auto tests_the_rest = [](const Proposal& it) {
    return it.role == Role::tests && it.reach.passes_limit;
  };
  if (survey.parts.complete || std::ranges::any_of(survey.proposals, tests_the_rest)) return;
  survey.unchecked.push_back(concat("the search for folders with a manifest stops at ", most_parts,
                                    ", so the others have no command of their own"));
  survey.tree.note("", survey.unchecked.back());
}

/// A module that gives commands for a stack knows better than the built-in detector of that stack.
void add_contributed(Survey& survey, const std::vector<Detection>& contributed) {
  for (const auto& detection : contributed) {
    std::erase_if(survey.proposals, [&](const Proposal& built_in) {
      return !detection.commands.empty() && has(detection.stacks, built_in.stack) &&
             is_among(built_in.stack, "deno dotnet ruby php elixir swift dart zig sbt haskell bazel just");
    });
  }
  Site root(survey, survey.parts.list.front());
  for (const auto& detection : contributed) {
    for (const auto& stack : detection.stacks) {
      if (!has(survey.stacks, stack)) survey.stacks.push_back(stack);
    }
    for (const auto& fact : detection.evidence) survey.tree.note("", fact);
    for (const auto& command : detection.commands) root.propose({command});
  }
}

std::vector<CommandPlan> plans_under(const Settings& settings, Survey& survey) {
  if (!settings.validation_commands)
    return plan_proposals(survey, {settings.max_validation_commands, settings.sets_max_validation_commands});
  survey.tree.note("settings", "project.validationCommands gives the commands");
  survey.unchecked.clear();
  std::vector<CommandPlan> plans;
  for (const auto& command : *settings.validation_commands) plans.push_back(plan_configured(command, survey));
  return plans;
}

}  // namespace

Profile discover(Folder root, const Settings& settings, const std::vector<Detection>& contributed) {
  Profile found{.root = root.path(), .commands_configured = settings.validation_commands.has_value()};
  Survey survey(std::move(root));
  if (settings.package_manager != "auto") {
    survey.package_manager = survey.wanted_manager = settings.package_manager;
    survey.tree.note("settings", concat("project.packageManager is ", settings.package_manager));
  }
  run_detectors(survey);
  add_contributed(survey, contributed);
  order_stacks(survey.stacks);

  found.plans = plans_under(settings, survey);
  for (const CommandPlan& plan : found.plans) found.validation_commands.push_back(plan.command);
  for (const Part& part : survey.parts.list) {
    const auto name = part.folder.empty() ? "" : survey.catalog.package_name(part.folder);
    if (!name.empty()) found.packages.push_back({std::string(name), part.folder});
  }
  for (const auto& gap : survey.unchecked) found.unchecked.push_back(one_line(gap));
  found.stacks = std::move(survey.stacks);
  found.package_manager = std::move(survey.package_manager);
  found.evidence = survey.tree.evidence();
  classify(found);
  return found;
}

std::string summary(const Profile& found) {
  const auto listed = [](const auto& items, std::string_view separator) {
    return items.empty() ? "none" : one_line(join(items, separator));
  };
  // These lines go into every prompt, and a monorepo may have a command for each of a hundred members.
  constexpr std::size_t most_shown = 12;
  auto commands = found.validation_commands;
  if (commands.size() > most_shown) {
    commands.resize(most_shown);
    commands.push_back(concat("and ", found.validation_commands.size() - most_shown, " more"));
  }
  return concat("Project profile: ", one_line(found.kind), "; workspace: ", found.workspace,
                "; stacks: ", listed(found.stacks, ", "), "\nValidation commands: ", listed(commands, "; "),
                '\n');
}

}  // namespace tenon::project
