#include "text/edits.hpp"
#include "tools/plan.hpp"

namespace tenon::files {
namespace {

struct EditInput {
  std::string path;
  std::vector<Edit> edits;
  static constexpr auto fields =
      tenon::fields(field("path", &EditInput::path),
                    field("edits", &EditInput::edits, "All are made, or none").not_empty());
};

struct EditOutcome {
  std::string path;
  std::size_t replacements = 0;
  bool changed = false;
  static constexpr auto fields =
      tenon::fields(field("path", &EditOutcome::path), field("replacements", &EditOutcome::replacements),
                    field("changed", &EditOutcome::changed, "False if the new text equals the old"));
};

struct EditPlan : Plan {
  EditOutcome outcome;
};

Result<EditPlan> plan_edit_of(const std::string& path, const std::vector<Edit>& edits, Call& call) {
  TENON_TRY(decision, call.use(workspace::decide, {path, true}));
  if (!decision.allowed) return fail(decision.refusal());
  TENON_TRY(old, workspace::read_content(call, {path}));
  auto edited = apply_edits(old.bytes, edits);
  if (!edited)
    return fail(edited.error().code, concat(old.facts.path, ": ", edited.error().message),
                edited.error().hint);
  EditOutcome outcome{old.facts.path, edited->replacements, edited->bytes != old.bytes};
  return EditPlan{
      {{.path = path, .size = edited->bytes.size(), .expect = old.facts.version}, std::move(edited->bytes)},
      std::move(outcome)};
}

Result<EditPlan> plan_edit(const EditInput& input, Call& call) {
  return with_look_alike(call, input.path,
                         [&](const std::string& path) { return plan_edit_of(path, input.edits, call); });
}

Result<EditOutcome> edit_file(const EditInput& input, Call& call) {
  // A run's first change gives up the lock while the checks run, so others may change the file once.
  for (bool again = false;; again = true) {
    TENON_TRY(held, call.use(workspace::lock));
    TENON_TRY(plan, plan_edit(input, call));
    if (!plan.outcome.changed) return plan.outcome;
    const auto done = carry_out(plan, call, held.handle);
    if (done) return plan.outcome;
    if (again || done.error().code != Code::conflict) return fail(done.error());
  }
}

std::string edited_text(const EditOutcome& outcome) {
  if (!outcome.changed) return "Nothing changed: the new text equals the old.\n";
  return outcome.replacements == 1 ? "Edited.\n" : concat("Edited ", outcome.replacements, " places.\n");
}

}  // namespace

void add_edit_file(Module& module) {
  add_preview(module, "edit_file", plan_edit);
  module.tool("edit_file", "Replace exact text in a file", edit_file)
      .needs_approval()
      .set(workspace::drafts_mark, true)
      .render(edited_text)
      .set("rendersForModels", true)
      .untrusted()
      .prompt(
          "Copy old from the file exactly, and keep it short but unique. Put all edits of one file in one "
          "call.");
}

}  // namespace tenon::files
