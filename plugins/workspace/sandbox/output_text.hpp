// A command's output as the text that a model gets.
#pragma once

#include "tenon/tenon.hpp"

namespace tenon::sandbox {

/// Enough for the file that holds all of a long output.
inline constexpr std::size_t most_saved_output = std::size_t{8} << 20;

/// Long output is abridged, and all of it goes to a file in the session's /tmp.
std::string output_text(const Call& call, std::string out, std::string err, bool failed);

}  // namespace tenon::sandbox
