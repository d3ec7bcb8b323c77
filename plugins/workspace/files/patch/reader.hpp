// The lines of a patch, and the parsers that share them.
#pragma once

#include "patch/patch.hpp"
#include "tenon/support/text.hpp"
#include "text/document.hpp"

namespace tenon::files {

class PatchReader {
 public:
  explicit PatchReader(Lines lines) : lines_(std::move(lines)) {}

  bool done() const { return next_ >= lines_.size(); }
  /// Without its LF. It is empty past the end.
  std::string_view peek(std::size_t ahead = 0) const {
    return next_ + ahead < lines_.size() ? lines_[next_ + ahead] : "";
  }
  std::string_view take() { return done() ? "" : lines_[next_++]; }
  /// Takes a line that starts with `prefix`, and gives the rest of it.
  std::optional<std::string_view> take_after(std::string_view prefix) {
    if (!peek().starts_with(prefix)) return std::nullopt;
    return take().substr(prefix.size());
  }

  /// An error about the next line.
  tl::unexpected<Error> fault(std::string_view cause, std::string hint) const {
    return fail(Code::validation,
                concat("line ", std::min(next_ + 1, lines_.size()), " of the patch: ", cause),
                std::move(hint));
  }

 private:
  Lines lines_;
  std::size_t next_ = 0;
};

inline constexpr std::string_view envelope_start = "*** Begin Patch";
inline constexpr const char* sign_hint = "Start each line of a hunk with a space, - or +.";
inline constexpr const char* one_form_hint = "Send all files as one unified diff, or all in one envelope.";

/// Whether a line can be part of a hunk. Editors and models drop the space before an empty line.
inline bool is_hunk_line(std::string_view line) {
  return line.empty() || line == "\r" ||
         std::string_view(" -+\\").find(line.front()) != std::string_view::npos;
}

/// Adds such a line. `\ No newline at end of file` changes the one before.
void add_hunk_line(Hunk& hunk, std::string_view line);
/// Whether `---`, `+++` and `@@` lines come next.
bool at_file_header(const PatchReader& reader);
/// Reads from an `@@` line on. Its counts matter only where the lines alone leave doubt.
Result<> read_unified_hunk(PatchReader& reader, FilePatch& patch, bool in_git_diff);
/// Gives a + to each empty line, if all others have one. False if they do not.
bool sign_empty_lines(Hunk& hunk);

Result<std::vector<FilePatch>> read_unified(PatchReader& reader);
Result<std::vector<FilePatch>> read_envelope(PatchReader& reader);

}  // namespace tenon::files
