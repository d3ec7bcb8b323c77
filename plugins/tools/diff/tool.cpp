// The tool and verb `diff`.
#include "tool.hpp"

#include "common/diff.hpp"
#include "tenon/contracts/workspace.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::comparing {
namespace {

struct Sides {
  std::optional<std::string> old_path;
  std::optional<std::string> new_path;
  std::optional<std::string> old_text;
  std::optional<std::string> new_text;
  std::uint32_t context = 3;
  static constexpr auto fields = tenon::fields(
      field("oldPath", &Sides::old_path, "A file").positional().path(),
      field("newPath", &Sides::new_path).positional().path(),
      field("old", &Sides::old_text, "A text, in place of oldPath"),
      field("new", &Sides::new_text, "A text, in place of newPath"),
      field("context", &Sides::context, "Equal lines around each change").at_most(1'000'000).defaulted());
};

struct Comparison {
  bool equal = true;
  std::string diff;
  std::uint64_t added = 0;
  std::uint64_t removed = 0;
  static constexpr auto fields =
      tenon::fields(field("equal", &Comparison::equal), field("diff", &Comparison::diff, "A unified diff"),
                    field("added", &Comparison::added, "Lines"), field("removed", &Comparison::removed));
};

struct Side {
  std::string name;
  std::string bytes;
};

Result<Side> read_side(const char* which, const std::optional<std::string>& path,
                       const std::optional<std::string>& text, const Call& call) {
  if (path.has_value() == text.has_value())
    return fail(Code::validation, concat("give one of ", which, " and ", which, "Path"),
                "Each side is a text or a file.");
  if (text) return Side{which, *text};
  TENON_TRY(content, workspace::read_content(call, {*path}));
  const auto& name = content.facts.path;
  return Side{name.find_first_of("\n\t\"") == std::string::npos ? name : dump(name),
              std::move(content.bytes)};
}

Result<Comparison> compare(const Sides& sides, Call& call) {
  TENON_TRY(old, read_side("old", sides.old_path, sides.old_text, call));
  TENON_TRY(fresh, read_side("new", sides.new_path, sides.new_text, call));
  if (old.bytes == fresh.bytes) return Comparison{};
  const auto is_binary = [](const std::string& bytes) { return contains(bytes, {"\0", 1}); };
  if (is_binary(old.bytes) || is_binary(fresh.bytes)) {
    for (Side* side : {&old, &fresh}) side->bytes = decode_text(std::move(side->bytes));
  }
  if (is_binary(old.bytes) || is_binary(fresh.bytes) || old.bytes == fresh.bytes)
    return Comparison{false, concat("Binary files ", old.name, " and ", fresh.name, " differ\n")};
  const std::string hunks = as_utf8(unified_hunks(old.bytes, fresh.bytes, sides.context));
  Comparison found{false, concat("--- ", old.name, "\n+++ ", fresh.name, '\n', hunks)};
  for (const auto line : split(hunks, '\n')) {
    found.added += line.starts_with('+') ? 1 : 0;
    found.removed += line.starts_with('-') ? 1 : 0;
  }
  return found;
}

}  // namespace

void add_tool(Module& module) {
  module.action("diff", "Compare two texts or files, line by line", compare)
      .audience(Audience::all)
      .read_only()
      .untrusted()
      .render([](const Comparison& found) { return found.equal ? "They are equal.\n" : found.diff; });
}

}  // namespace tenon::comparing
