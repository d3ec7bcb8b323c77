#include "tools/plan.hpp"

namespace tenon::files {
namespace {

struct DeleteInput {
  std::string path;
  bool recursive = false;
  static constexpr auto fields =
      tenon::fields(field("path", &DeleteInput::path, "A link is deleted, not its target"),
                    field("recursive", &DeleteInput::recursive, "Delete a folder with all that it holds"));
};

Result<Plan> plan_deletion(const DeleteInput& input, Call& call) {
  return Plan{{.action = workspace::Action::remove,
               .path = spelled_as_on_disk(call, input.path, Likeness::same_letters),
               .recursive = input.recursive}};
}

Result<workspace::Changed> delete_file(const DeleteInput& input, Call& call) {
  TENON_TRY(plan, plan_deletion(input, call));
  return carry_out(plan, call);
}

}  // namespace

void add_delete_file(Module& module) {
  add_preview(module, "delete_file", plan_deletion);
  module.tool("delete_file", "Delete a file or a folder", delete_file)
      .needs_approval()
      .set(workspace::drafts_mark, true)
      .render([](const workspace::Changed& /*deleted*/) { return std::string("Deleted.\n"); })
      .set("rendersForModels", true)
      .prompt("Delete only what the task calls for. List a folder before you delete it.");
}

}  // namespace tenon::files
