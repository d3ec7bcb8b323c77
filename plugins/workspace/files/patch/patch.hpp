// A patch as data, whichever form it came in.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tenon/error.hpp"

namespace tenon::files {

struct HunkLine {
  char sign = ' ';   ///< ' ', '-' or '+'.
  std::string text;  ///< With its ending, unless the patch says that it has none.
};

struct Hunk {
  std::vector<HunkLine> lines;
  std::optional<std::size_t> start;   ///< Where it claims to be, from 0.
  std::vector<std::string> headings;  ///< Lines that come before it, outermost first.
  bool headings_bind = false;         ///< Otherwise they only decide among equal places.
  bool at_end = false;
  /// Its only context is empty lines at its end. If the file has none, they only set it off from what
  /// follows.
  bool doubtful_context = false;

  bool only_adds() const {
    return std::ranges::all_of(lines, [](const HunkLine& line) { return line.sign == '+'; });
  }
};

/// One direction of a `GIT binary patch`.
struct BinaryHunk {
  bool delta = false;
  std::string data;
};

enum class Verb : std::uint8_t { update, add, remove, rename, copy };

/// What a patch does to one file.
struct FilePatch {
  Verb verb = Verb::update;
  /// A plain diff leaves some doubt about its file's name: the first that exists counts, or else the first.
  std::vector<std::string> paths;
  std::string to;
  std::vector<Hunk> hunks;
  std::vector<BinaryHunk> binary;  ///< Forward, and perhaps back.
  std::optional<bool> executable;
  bool link = false;
  std::string old_blob;    ///< The start of git's id for the old content, from the `index` line.
  bool cut_short = false;  ///< Its last hunk has fewer lines than its header promises.
  bool counted = false;    ///< That hunk has just as many.
  bool starts_commit = false;
};

/// Reads a git diff, a unified diff or a `*** Begin Patch` envelope. Text around it is passed over.
Result<std::vector<FilePatch>> parse_patch(std::string_view text);

}  // namespace tenon::files
