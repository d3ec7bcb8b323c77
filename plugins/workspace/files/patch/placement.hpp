// Finds where hunks belong. Content decides; numbers and headings only choose among equal places.
#pragma once

#include <span>

#include "patch/patch.hpp"
#include "text/document.hpp"

namespace tenon::files {

/// A hunk from its first change to its last, and the lines of the file that this part stands for.
struct Placed {
  std::size_t start = 0;
  std::size_t end = 0;
  std::span<const HunkLine> lines;
};

/// The form in which a hunk's line is compared with `lines`.
using LineKey = std::string_view (*)(std::string_view);

/// In the file's order. No two overlap.
Result<std::vector<Placed>> place_hunks(const Lines& lines, const std::vector<Hunk>& hunks, LineKey key);

}  // namespace tenon::files
