#include "tools/tools.hpp"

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

Result<workspace::Changed> move_file(const MoveInput& input, Call& call) {
  std::string to = input.to;
  if (to.ends_with('/') && !input.from.ends_with('/')) to += input.from.substr(input.from.rfind('/') + 1);
  const workspace::Operation operation{
      .action = workspace::Action::move, .path = input.from, .to = to, .overwrite = input.overwrite};
  TENON_TRY(changed, workspace::apply(call, {{operation}}));
  return changed.at(0);
}

}  // namespace

void add_move_file(Module& module) {
  module.tool("move_file", "Move or rename a file or a folder", move_file)
      .needs_approval()
      .prompt("Afterwards, grep for the old name and update what refers to it.");
}

}  // namespace tenon::files
