#include "tools/plan.hpp"

namespace tenon::files {
namespace {

struct MoveInput {
  std::string from;
  std::string to;
  bool overwrite = false;
  static constexpr auto fields =
      tenon::fields(field("from", &MoveInput::from, "A file, a link or a folder"),
                    field("to", &MoveInput::to, "Its whole new path. Missing folders are created"),
                    field("overwrite", &MoveInput::overwrite, "Replace a file that is there"));
};

Result<Plan> plan_move(const MoveInput& input, Call& call) {
  const std::string from = spelled_as_on_disk(call, input.from, Likeness::same_look);
  std::string to = spelled_as_on_disk(call, input.to, Likeness::same_letters);
  // The move may be meant to change just the spelling.
  if (to == from) to = input.to;
  if (to.ends_with('/') && !from.ends_with('/')) to += from.substr(from.rfind('/') + 1);
  return Plan{{.action = workspace::Action::move, .path = from, .to = to, .overwrite = input.overwrite}};
}

Result<workspace::Changed> move_file(const MoveInput& input, Call& call) {
  TENON_TRY(plan, plan_move(input, call));
  return carry_out(plan, call);
}

}  // namespace

void add_move_file(Module& module) {
  add_preview(module, "move_file", plan_move);
  module.tool("move_file", "Move or rename a file or a folder", move_file)
      .needs_approval()
      .set(workspace::drafts_mark, true)
      .render([](const workspace::Changed& /*moved*/) { return std::string("Moved.\n"); })
      .set("rendersForModels", true)
      .prompt("Afterwards, grep for the old name and update what refers to it.");
}

}  // namespace tenon::files
