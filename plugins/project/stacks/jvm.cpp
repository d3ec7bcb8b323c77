#include <unistd.h>

#include "stacks/detectors.hpp"
#include "tenon/internal/workspace_members.hpp"

namespace tenon::project {
namespace {

/// The project's wrapper script where it has one. Archives and Windows lose its executable bit.
std::string wrapper_or(const Folder& root, std::string_view wrapper, std::string_view program) {
  if (!root.has_file(wrapper)) return std::string(program);
  return concat(::access((root.path() / wrapper).c_str(), X_OK) == 0 ? "./" : "sh ./", wrapper);
}

}  // namespace

void detect_maven(Survey& survey) {
  if (!survey.root.has_file("pom.xml")) return;
  survey.found("maven", "pom.xml", "a Maven project");
  if (!maven_modules(survey.text("pom.xml").value_or("")).empty()) {
    survey.found("monorepo", "pom.xml", "lists modules");
  }
  survey.propose(wrapper_or(survey.root, "mvnw", "mvn") + " test");
}

void detect_gradle(Survey& survey) {
  const auto settings = survey.root.first_file({"settings.gradle.kts", "settings.gradle"});
  const auto manifest = survey.root.first_file({"build.gradle.kts", "build.gradle", settings});
  if (manifest.empty()) return;
  survey.found("gradle", manifest, "a Gradle project");
  // `gradle init` puts even a single application in a subproject.
  if (gradle_projects(survey.text(settings).value_or("")).size() > 1) {
    survey.found("monorepo", settings, "includes several projects");
  }
  survey.propose(wrapper_or(survey.root, "gradlew", "gradle") + " test");
}

}  // namespace tenon::project
