#include "text/restyle.hpp"
#include "tools/tools.hpp"

namespace tenon::files {
namespace {

struct WriteInput {
  std::string path;
  std::string content;
  bool exact = false;
  std::optional<bool> executable;
  static constexpr auto fields =
      tenon::fields(field("path", &WriteInput::path, "Missing folders are created"),
                    field("content", &WriteInput::content, "All of the file"),
                    field("exact", &WriteInput::exact,
                          "Do not keep the old file's line endings, byte order mark and encoding"),
                    field("executable", &WriteInput::executable));
};

Result<workspace::Changed> write_whole(const WriteInput& input, Call& call) {
  TENON_TRY(held, call.use(workspace::lock));
  workspace::Operation operation{.path = input.path, .executable = input.executable};
  std::string bytes = input.content;
  // What cannot be read has no style to keep, and the change says whether it can be written.
  if (const auto old = workspace::read_content(call, {input.path}); old && !input.exact) {
    TENON_TRY(styled, in_old_style(old->bytes, input.content));
    bytes = std::move(styled);
    operation.expect = old->facts.version;
  }
  operation.size = bytes.size();
  TENON_TRY(changed, workspace::apply(call, {.operations = {operation}, .lock = held.handle}, bytes));
  return changed.at(0);
}

}  // namespace

void add_write_file(Module& module) {
  module.tool("write_file", "Create a file, or replace all of one", write_whole)
      .needs_approval()
      .idempotent()
      .prompt("For new files and full rewrites. To change a part of a file, use edit_file.");
}

}  // namespace tenon::files
