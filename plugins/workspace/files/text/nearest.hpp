// What to say when text is not where a model expects it.
#pragma once

#include "text/document.hpp"

namespace tenon::files {

/// The lines of `real` that are most like `wanted`, numbered, as the end of a message.
std::string nearest_lines(const Lines& real, const Lines& wanted);

/// "lines 3, 9 and 12", from numbers that count from 0.
std::string line_list(const std::vector<std::size_t>& lines);

}  // namespace tenon::files
