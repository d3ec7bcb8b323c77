#include "common/workspace_members.hpp"
#include "stacks/detectors.hpp"

namespace tenon::project {
namespace {

/// The project's wrapper script goes first. It has to download its program, so the installed one is next.
Proposal jvm_tests(const Folder& files, std::string_view wrapper, std::string_view program,
                   bool has_members) {
  Proposal proposal{.command = concat(program, " test"), .covers_below = has_members};
  if (!files.has_file(wrapper)) return proposal;
  proposal.alternatives = {proposal.command};
  // Archives and Windows lose its executable bit.
  proposal.command = concat(files.has_program(wrapper) ? "./" : "sh ./", wrapper, " test");
  return proposal;
}

}  // namespace

void detect_maven(Site& site) {
  if (!site.files.has_file("pom.xml") || site.is_covered("maven")) return;
  site.found("maven", "pom.xml", "a Maven project");
  const bool has_modules = !maven_modules(site.text("pom.xml").value_or("")).empty();
  if (has_modules) site.found_layout("monorepo", "pom.xml", "lists modules");
  site.propose(jvm_tests(site.files, "mvnw", "mvn", has_modules));
}

void detect_gradle(Site& site) {
  const auto settings = site.files.first_file({"settings.gradle.kts", "settings.gradle"});
  const auto manifest = site.files.first_file({"build.gradle.kts", "build.gradle", settings});
  if (manifest.empty()) return;
  // With settings of its own it is another build, unless it only holds the logic of the one above.
  const bool own_build = !settings.empty() && !is_among(base_name(site.path), "buildSrc build-logic");
  if (site.is_covered("gradle") && !own_build) return;
  site.found("gradle", manifest, "a Gradle project");
  // `gradle init` puts even a single application in a subproject.
  if (!settings.empty() && gradle_projects(site.text(settings).value_or("")).size() > 1) {
    site.found_layout("monorepo", settings, "includes several projects");
  }
  site.propose(jvm_tests(site.files, "gradlew", "gradle", true));
}

}  // namespace tenon::project
