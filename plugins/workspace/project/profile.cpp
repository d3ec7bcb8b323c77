#include "profile.hpp"

#include <utility>

#include "contributed.hpp"
#include "discovery.hpp"
#include "scripts/hazards.hpp"
#include "survey.hpp"
#include "tenon/support/permissions.hpp"

namespace tenon::project {
namespace {

Result<std::vector<Detection>> contributed_detections(const Folder& root, Call& call) {
  constexpr std::uint32_t detector_time_ms = 5000;
  TENON_TRY(detectors, call.use(host::contributions, {std::string(detector_kind)}));
  std::vector<Detection> detections;
  for (const Json& detector : detectors) {
    TENON_CHECK(call.proceed());
    detections.push_back(apply_detector(detector, root, [&] {
      return call.call<Detection>(
          detector_kind, text_of(detector, "name"), DetectorQuery{root.path()},
          {.module = std::string(text_of(detector, "module")), .timeout_ms = detector_time_ms});
    }));
  }
  return detections;
}

Result<Profile> current_profile(const Nothing& /*input*/, Call& call) {
  const Instance& instance = call.instance();
  TENON_CHECK(permit_path(call.info().caller, instance.root().native(), false));
  TENON_TRY(settings, instance.settings<Settings>("project"));
  settings.sets_max_validation_commands =
      instance.source_of("project.maxValidationCommands").origin != SettingSource().origin;
  Folder root(instance.root());
  TENON_TRY(detections, contributed_detections(root, call));
  Profile found = discover(std::move(root), settings, detections);
  found.commands_untrusted =
      found.commands_configured && !instance.source_of("project.validationCommands").trusted;
  if (found.commands_untrusted) {
    found.evidence.emplace_back("settings: the commands ask before they run, until `tenon trust`");
  }
  return found;
}

Result<ScriptVerdict> judge_root_script(const ScriptName& script, Call& call) {
  if (const auto effect = effect_of_name(script.name); !effect.empty())
    return ScriptVerdict{concat("its name says it ", effect)};
  TENON_CHECK(permit_path(call.info().caller, call.instance().root().native(), false));
  Survey survey(Folder(call.instance().root()));
  return ScriptVerdict{reach_of({"", Runner::package, script.name}, survey.catalog).hazard};
}

std::string profile_text(const Profile& found) {
  std::string text = summary(found);
  if (!found.evidence.empty()) text += "Evidence:\n";
  for (const auto& fact : found.evidence) text += concat("  ", fact, '\n');
  return text;
}

}  // namespace

void add_profile(Module& module) {
  module.action("project profile", "Tell what the workspace is and how to validate it", current_profile)
      .audience(Audience::all)
      .read_only()
      .idempotent()
      .untrusted()
      .render(profile_text);
  module.service(profile, current_profile).read_only();
  module.service(judge_script, judge_root_script).read_only();
  module.fragment("Project", 50, [](Call& call) { return current_profile({}, call).map(summary); });
}

}  // namespace tenon::project
