// Writes a message. A tool's result is most of one, and stands in it twice: as JSON, and as a text of that
// JSON. This spares it a parse.
#pragma once

#include "tenon/json.hpp"

namespace tenon::mcp {

/// Stands for JSON text that is known to be valid, and has no line break. Only message_text() knows it.
Json verbatim(std::string_view json);

std::string message_text(const Json& message);

}  // namespace tenon::mcp
