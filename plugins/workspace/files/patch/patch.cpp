#include "patch/reader.hpp"

namespace tenon::files {

Result<std::vector<FilePatch>> parse_patch(std::string_view text) {
  Lines lines = split(without_mark(text), '\n');
  if (lines.back().empty()) lines.pop_back();
  const auto first = std::ranges::find_if(lines, [](std::string_view line) {
    return trim(line) == envelope_start || line.starts_with("diff --") || line.starts_with("+++ ");
  });
  const bool found = first != lines.end();
  // No program ends a header with a CR, so such a patch was saved with CRLF as a whole.
  if (found && first->ends_with('\r')) {
    for (auto& line : lines) line.remove_suffix(line.ends_with('\r') ? 1 : 0);
  }
  const bool enveloped = found && trim(*first) == envelope_start;
  PatchReader reader(std::move(lines));
  TENON_TRY(patches, enveloped ? read_envelope(reader) : read_unified(reader));
  if (!patches.empty()) return std::move(patches);
  return fail(Code::validation, "the patch names no file to change",
              "Send a unified diff (--- a/FILE, +++ b/FILE, @@), a git diff or a *** Begin Patch envelope, "
              "without indentation.");
}

}  // namespace tenon::files
