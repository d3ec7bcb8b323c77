#include "stacks/detectors.hpp"

namespace tenon::project {

void detect_php(Site& site) {
  const auto settings = site.files.first_file({"phpunit.xml", "phpunit.dist.xml", "phpunit.xml.dist"});
  const auto manifest = site.files.first_file({"composer.json", settings});
  if (manifest.empty()) return;
  // A JavaScript library may have a composer.json only to be installed with it.
  const Json& composer = site.json("composer.json");
  if (site.has_proposal() && settings.empty() && !composer.contains("scripts") &&
      !composer.contains("autoload"))
    return;
  site.found("php", manifest, "a PHP project");
  if (site.propose_scripts(Runner::composer, "composer run-script") && settings.empty()) return;
  const bool pest = site.files.has_folder("tests") && site.folder("tests").has_file("Pest.php");
  const bool wants_phpunit = member(composer, "require-dev").contains("phpunit/phpunit");
  if (settings.empty() && !pest && !(wants_phpunit && site.files.has_folder("tests"))) return;
  const auto runner = concat(pest ? "pest" : "phpunit", settings.empty() && !pest ? " tests" : "");
  site.propose({.command = "vendor/bin/" + runner, .alternatives = {runner}});
}

}  // namespace tenon::project
