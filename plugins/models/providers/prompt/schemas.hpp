// JSON Schemas in the forms that APIs accept. They only guide the model: the host validates the original.
#pragma once

#include "lenient.hpp"

namespace tenon::providers {

enum class Dialect : std::uint8_t {
  general,  ///< Draft 2020-12, without the forms that servers stumble over.
  grammar,  ///< That, without what llama.cpp cannot make a grammar of: patterns, and bounds in the thousands.
  gemini,   ///< The keywords that Gemini lists.
  closed,   ///< What Anthropic can enforce on an answer: few keywords, and no unknown members.
};

/// References are written out, as far as they end. A keyword that the dialect lacks moves to the description.
Json adapt_schema(const Json& schema, Dialect dialect);

/// Whether its top is what all APIs take for a tool: an object, and no union.
bool is_plain_object(const Json& schema);

/// Whether OpenAI can enforce it: each object lists all its members as required, and allows no others.
bool is_strict(const Json& schema);

/// Whether an adapted schema has an object whose members' names are free. Closing that would leave it empty.
bool holds_a_map(const Json& schema);

/// Any other schema becomes the one member of an object.
Json wrap_schema(Json schema);
std::string wrap_value(std::string_view json);
/// A text that is not wrapped stays as it is.
std::string unwrap_value(std::string text);

}  // namespace tenon::providers
