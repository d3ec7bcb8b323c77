#include "stacks/detectors.hpp"

namespace tenon::project {
namespace {

/// Without operands, `deno test` finds the tests of every folder below.
bool tests_all_folders(const Proposal& proposal) {
  return std::ranges::any_of(proposal.reach.steps, [&](const Step& step) {
    const Words& words = step.command.words();
    return step.folder == proposal.folder && words.size() > 1 && words[0] == "deno" && words[1] == "test" &&
           std::all_of(words.begin() + 2, words.end(),
                       [](const auto& word) { return word.starts_with('-'); });
  });
}

}  // namespace

void detect_deno(Site& site) {
  const auto manifest = site.files.first_file({"deno.json", "deno.jsonc"});
  if (manifest.empty() || site.is_covered("deno")) return;
  site.found("deno", manifest, "a Deno project");
  if (!member(site.json(manifest), "workspace").empty())
    site.found_layout("monorepo", manifest, "declares a workspace");
  site.propose_scripts(Runner::deno, "deno task");
  // A Node package with tests may have a deno.json only to be published with it. The sandbox confines the
  // tests, and most would fail without permissions.
  if (!site.has_proposal(Role::tests, Role::tests)) site.propose({"deno test --allow-all"});
  for (Proposal& own : site.survey.proposals) {
    if (own.folder == site.path && own.stack == "deno") own.covers_below = tests_all_folders(own);
  }
}

}  // namespace tenon::project
