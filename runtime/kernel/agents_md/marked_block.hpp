// The generated block inside a project's own AGENTS.md. No I/O.
#pragma once

#include <string>
#include <string_view>

#include "tenon/error.hpp"

namespace tenon::runtime {

/// `file` with its block set to `content`, or with one added at its end. All else stays byte for byte,
/// and the block takes the file's line ends. `origin` is for messages.
Result<std::string> with_block(std::string_view file, std::string_view content, std::string_view origin);

/// `file` without its block. One with broken marks stays whole.
std::string without_block(std::string_view file);

}  // namespace tenon::runtime
