#include "stacks/detectors.hpp"

namespace tenon::project {
namespace {

/// The command that runs the tests in `test/`, or "".
std::string minitest_command(Site& site) {
  if (!site.files.has_folder("test")) return {};
  if (site.files.has_folder("bin") && site.folder("bin").has_file("rails")) return "rails test";
  const auto rakefile = site.text("Rakefile").value_or("");
  const bool has_task =
      contains(rakefile, "TestTask") || contains(rakefile, "task :test") || contains(rakefile, "task test:");
  return has_task ? "rake test" : "";
}

}  // namespace

void detect_ruby(Site& site) {
  const auto manifest = site.files.first_file({"Gemfile", ".rspec", "Rakefile"});
  if (manifest.empty()) return;
  Words runners;
  if (site.files.has_file(".rspec") ||
      (site.files.has_folder("spec") && (contains(site.text("Gemfile").value_or(""), "rspec") ||
                                         !site.folder("spec").ending_in({"_spec.rb", "_helper.rb"}).empty())))
    runners.emplace_back("rspec");
  if (auto command = minitest_command(site); !command.empty()) runners.push_back(std::move(command));
  // Beside another stack, a Gemfile without tests is for a tool, such as Jekyll or CocoaPods.
  if (runners.empty() && !site.survey.stacks.empty()) return;
  site.found("ruby", manifest, "a Ruby project");
  for (const auto& runner : runners) {
    if (site.files.has_file("Gemfile")) {
      site.propose({.command = "bundle exec " + runner, .alternatives = {runner}});
    } else {
      site.propose({runner});
    }
  }
}

}  // namespace tenon::project
