#include "schema_spellings.hpp"

namespace tenon::mcp {
namespace {

void respell_nullable(Json& schema) {
  const bool is_nullable = is_true(schema, "nullable") || is_true(schema, "x-nullable");
  schema.erase("nullable");
  if (!is_nullable) return;
  if (schema.contains("$ref") || schema.contains("allOf") || schema.contains("anyOf") ||
      schema.contains("oneOf")) {
    Json either{{"anyOf", Json::array({schema, {{"type", "null"}}})}};
    if (schema.contains("description")) either["description"] = schema["description"];
    schema = std::move(either);
    return;
  }
  if (member(schema, "type").is_string()) schema["type"] = Json::array({schema["type"]});
  if (member(schema, "type").is_array() && !has(schema["type"], Json("null")))
    schema["type"].push_back("null");
  if (member(schema, "enum").is_array() && !has(schema["enum"], Json())) schema["enum"].push_back(nullptr);
}

void respell_keywords(Json& schema) {
  const auto rename = [&](const char* from, const char* to) {
    if (schema.contains(from)) schema[to] = schema[from];
    schema.erase(from);
  };
  if (member(schema, "type").is_string()) schema["type"] = lower_case(text_of(schema, "type"));
  for (const auto& [exclusive, bound] :
       {std::pair("exclusiveMinimum", "minimum"), std::pair("exclusiveMaximum", "maximum")}) {
    if (!member(schema, exclusive).is_boolean()) continue;
    const bool is_exclusive = is_true(schema, exclusive);
    schema.erase(exclusive);
    if (is_exclusive) rename(bound, exclusive);
  }
  if (member(schema, "items").is_array()) {
    rename("items", "prefixItems");
    rename("additionalItems", "items");
  }
  // The server is the judge of a format, and the model still reads of it.
  if (const std::string format(text_of(schema, "format", "path")); format != "path") {
    schema["description"] = trim(concat(text_of(schema, "description"), " (", format, ')'));
    schema.erase("format");
  }
  if (!member(schema, "required").is_array()) schema.erase("required");
  if (member(schema, "id").is_string()) schema.erase("id");
}

void respell(Json& schema) {
  if (!schema.is_object()) return;
  respell_keywords(schema);
  for (const char* key : {"properties", "patternProperties", "definitions", "$defs", "anyOf", "oneOf",
                          "allOf", "prefixItems"}) {
    if (!member(schema, key).is_structured()) continue;
    for (const auto& [name, inner] : schema[key].items()) {
      // Draft 3 marks the property itself.
      const bool is_required = std::string_view(key) == "properties" && is_true(inner, "required");
      if (is_required && !has(member(schema, "required"), Json(name))) schema["required"].push_back(name);
      respell(inner);
    }
  }
  for (const char* key : {"items", "additionalProperties", "not", "if", "then", "else"}) {
    if (schema.contains(key)) respell(schema[key]);
  }
  respell_nullable(schema);
}

}  // namespace

Json in_current_spelling(Json schema) {
  schema.erase("$schema");
  schema.erase("nullable");
  respell(schema);
  return schema;
}

}  // namespace tenon::mcp
