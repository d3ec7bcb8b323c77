#include "text/restyle.hpp"
#include "tools/plan.hpp"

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

Result<Plan> plan_write(const WriteInput& input, Call& call) {
  workspace::Operation operation{.path = spelled_as_on_disk(call, input.path, Likeness::same_letters),
                                 .executable = input.executable};
  std::string bytes = input.content;
  // What cannot be read has no style to keep, and the change says whether it can be written.
  if (const auto old = workspace::read_content(call, {operation.path}); old && !input.exact) {
    TENON_TRY(styled, in_old_style(old->bytes, input.content));
    bytes = std::move(styled);
    operation.expect = old->facts.version;
  }
  operation.size = bytes.size();
  return Plan{std::move(operation), std::move(bytes)};
}

Result<workspace::Changed> write_whole(const WriteInput& input, Call& call) {
  TENON_TRY(held, call.use(workspace::lock));
  TENON_TRY(plan, plan_write(input, call));
  return carry_out(plan, call, held.handle);
}

std::string written_text(const workspace::Changed& changed) {
  return changed.effect == workspace::Effect::added ? "Created.\n" : "Replaced.\n";
}

}  // namespace

void add_write_file(Module& module) {
  add_preview(module, "write_file", plan_write);
  module.tool("write_file", "Create a file, or replace all of one", write_whole)
      .needs_approval()
      .set(workspace::drafts_mark, true)
      .render(written_text)
      .set("rendersForModels", true)
      .idempotent()
      .prompt("For new files and full rewrites. To change a part of a file, use edit_file.");
}

}  // namespace tenon::files
