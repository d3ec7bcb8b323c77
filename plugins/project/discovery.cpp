#include "discovery.hpp"

#include <utility>

#include "scripts/hazards.hpp"
#include "stacks/detectors.hpp"

namespace tenon::project {
namespace {

/// Stacks that tell how a project is laid out or driven, not what it is written in.
constexpr std::string_view supporting_stacks = "make tauri desktop bridge monorepo";

/// Languages and build systems, then other modules' stacks by name, then the layout.
void order_stacks(std::vector<std::string>& stacks) {
  const auto order =
      split("node rust go python cmake meson maven gradle make * tauri desktop bridge monorepo", ' ');
  std::ranges::sort(stacks, {}, [&](const std::string& stack) {
    const auto place = std::ranges::find(order, has(order, stack) ? std::string_view(stack) : "*");
    return std::pair(place - order.begin(), stack);
  });
}

void classify(Profile& found) {
  auto languages = found.stacks;
  std::erase_if(languages, [](const auto& stack) { return is_among(stack, supporting_stacks); });
  if (languages.empty() && has(found.stacks, "make")) languages.emplace_back("make");
  if (!languages.empty()) {
    found.kind = languages.size() == 1 ? languages.front() : "mixed";
    found.workspace = "single-package";
  }
  if (has(found.stacks, "tauri")) found.kind = "tauri";
  if (has(found.stacks, "monorepo")) found.workspace = "monorepo";
  if (languages.size() > 1) found.workspace = "mixed";
}

void apply_command_settings(Survey& survey, const Settings& settings) {
  if (settings.validation_commands) {
    survey.commands = *settings.validation_commands;
    survey.note("settings", "project.validationCommands gives the commands");
    return;
  }
  const auto kept = std::min(survey.commands.size(), settings.max_validation_commands);
  for (auto i = kept; i < survey.commands.size(); ++i) {
    survey.note("settings",
                concat("project.maxValidationCommands (", kept, ") leaves out ", survey.commands[i]));
  }
  survey.commands.resize(kept);
}

}  // namespace

Profile discover(Folder root, const Settings& settings, const std::vector<Detection>& contributed) {
  Survey survey{std::move(root)};
  if (settings.package_manager != "auto") {
    survey.package_manager = settings.package_manager;
    survey.note("settings", concat("project.packageManager is ", settings.package_manager));
  }
  for (const auto detect : {detect_node, detect_rust, detect_go, detect_python, detect_cmake, detect_meson,
                            detect_maven, detect_gradle, detect_layout, detect_make}) {
    detect(survey);
  }
  for (const auto& detection : contributed) {
    for (const auto& stack : detection.stacks) {
      if (!has(survey.stacks, stack)) survey.stacks.push_back(stack);
    }
    for (const auto& fact : detection.evidence) survey.note("", fact);
    for (const auto& command : detection.commands) survey.propose(command);
  }
  order_stacks(survey.stacks);
  apply_command_settings(survey, settings);

  Profile found{.root = survey.root.path(),
                .stacks = std::move(survey.stacks),
                .package_manager = std::move(survey.package_manager),
                .validation_commands = std::move(survey.commands),
                .evidence = std::move(survey.evidence),
                .commands_configured = settings.validation_commands.has_value()};
  classify(found);
  return found;
}

std::string summary(const Profile& found) {
  const auto listed = [](const auto& items, std::string_view separator) {
    return items.empty() ? "none" : one_line(join(items, separator));
  };
  return concat("Project profile: ", one_line(found.kind), "; workspace: ", found.workspace,
                "; stacks: ", listed(found.stacks, ", "),
                "\nValidation commands: ", listed(found.validation_commands, "; "), '\n');
}

}  // namespace tenon::project
