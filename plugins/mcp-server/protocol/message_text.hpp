// Writes a message. A tool's result is most of one, and stands in it twice: as JSON, and as a text of that
// JSON. To parse it and have nlohmann write both, which it does byte by byte, would be a quarter of a call's
// time.
#pragma once

#include "tenon/json.hpp"

namespace tenon::mcp {

// These stand for JSON text that is known to be valid, and has no line break. Only message_text() knows them.
Json verbatim(std::string_view json);
Json verbatim_as_string(std::string_view json);

std::string message_text(const Json& message);

}  // namespace tenon::mcp
