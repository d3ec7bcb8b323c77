#include "tools/tools.hpp"

namespace tenon::files {
namespace {

struct DeleteInput {
  std::string path;
  bool recursive = false;
  static constexpr auto fields =
      tenon::fields(field("path", &DeleteInput::path, "A link is deleted, not its target"),
                    field("recursive", &DeleteInput::recursive, "Delete a folder with all that it holds"));
};

Result<workspace::Changed> delete_file(const DeleteInput& input, Call& call) {
  TENON_TRY(
      changed,
      workspace::apply(
          call, {{{.action = workspace::Action::remove, .path = input.path, .recursive = input.recursive}}}));
  return changed.at(0);
}

}  // namespace

void add_delete_file(Module& module) {
  module.tool("delete_file", "Delete a file or a folder", delete_file)
      .needs_approval()
      .prompt("Delete only what the task calls for. List a folder before you delete it.");
}

}  // namespace tenon::files
