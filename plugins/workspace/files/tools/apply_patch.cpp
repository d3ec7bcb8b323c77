#include "patch/draft.hpp"
#include "tools/plan.hpp"

namespace tenon::files {
namespace {

struct PatchInput {
  std::string patch;
  bool dry_run = false;
  static constexpr auto fields = tenon::fields(
      field("patch", &PatchInput::patch,
            "A git diff, a unified diff or a *** Begin Patch envelope, with paths from the project root"),
      field("dryRun", &PatchInput::dry_run, "Only check that it applies"));
};

struct PatchOutcome {
  std::vector<PatchedFile> files;
  bool dry_run = false;
  static constexpr auto fields =
      tenon::fields(field("files", &PatchOutcome::files), field("dryRun", &PatchOutcome::dry_run));
};

Result<PatchOutcome> apply_patch(const PatchInput& input, Call& call) {
  TENON_TRY(patches, parse_patch(input.patch));
  TENON_TRY(held, call.use(workspace::lock));
  Draft draft(call);
  TENON_TRY(patched, draft.apply(patches));
  std::string bytes;
  const workspace::Change wanted{draft.operations(bytes), input.dry_run, held.handle};
  TENON_CHECK(workspace::apply(call, wanted, bytes));
  return PatchOutcome{std::move(patched), input.dry_run};
}

std::string patched_text(const PatchOutcome& outcome) {
  const std::string files = concat(outcome.files.size(), outcome.files.size() == 1 ? " file" : " files");
  return outcome.dry_run ? concat("It applies to ", files, ". Nothing was changed.\n")
                         : concat("Patched ", files, ".\n");
}

}  // namespace

void add_apply_patch(Module& module) {
  fail_before_asking<PatchInput>(module, "apply_patch", [](const PatchInput& input, Call& call) -> Result<> {
    if (!input.dry_run) TENON_CHECK(apply_patch({input.patch, true}, call));
    return {};
  });
  module.tool("apply_patch", "Change, add, delete and rename files with a patch, all or none", apply_patch)
      .needs_approval()
      .set(workspace::drafts_mark, true)
      .render(patched_text)
      .set("rendersForModels", true)
      .untrusted()
      .prompt(
          "For a change across several files. Give three lines of exact context; line numbers may be rough.");
}

}  // namespace tenon::files
