// Servers write their schemas as OpenAPI, Gemini and draft 4 do. No I/O.
#pragma once

#include "tenon/json.hpp"

namespace tenon::mcp {

/// The same schema in the words of JSON Schema 2020-12.
Json in_current_spelling(Json schema);

}  // namespace tenon::mcp
