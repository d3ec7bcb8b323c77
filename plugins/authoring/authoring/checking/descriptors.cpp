// A tool must suit every model's API and MCP, so the strictest of their rules apply.
#include "checking/inspection.hpp"
#include "common/formats.hpp"
#include "tenon/contracts/host.hpp"

namespace tenon::authoring {
namespace {

bool is_portable_name(std::string_view name, std::string_view punctuation) {
  return !name.empty() && name.size() <= 64 &&
         lower_case(name).find_first_not_of(concat("abcdefghijklmnopqrstuvwxyz0123456789", punctuation)) ==
             std::string::npos;
}

/// Visits `schema` and the schemas of its properties and items, each with its dotted place.
template <class Visitor>
void walk_schema(const Json& schema, const std::string& place, const Visitor& visit) {
  if (!schema.is_object()) return;
  visit(schema, place);
  for (const auto& [name, property] : member(schema, "properties").items())
    walk_schema(property, concat(place, '.', name), visit);
  walk_schema(member(schema, "items"), place + "[]", visit);
}

void check_schema_parts(const Call& call, const Json& descriptor, Report& report) {
  walk_schema(
      member(descriptor, "inputSchema"), "inputSchema", [&](const Json& schema, const std::string& place) {
        const std::string where = concat(label_of(descriptor), ": ", place);
        if (member(schema, "additionalProperties") == Json(false) && !schema.contains("patternProperties")) {
          for (const Json& name : member(schema, "required")) {
            if (!name.is_string() ||
                member(schema, "properties").contains(name.get_ref<const std::string&>()))
              continue;
            report.fault(Topic::schemas, concat(where, " requires ", dump(name), ", which it does not allow"),
                         "Add it to the properties.");
          }
        }
        // Taken out of its schema, a reference would lead elsewhere.
        if (schema.contains("default") && !contains(dump(schema), "\"$ref\"")) {
          if (const auto fits = call.use(host::validate, {schema, schema["default"]});
              !fits && fits.error().has_reason(invalid_value))
            report.fault(Topic::schemas, concat(where, " refuses its own default: ", fits.error().message),
                         "Correct the default.");
        }
        if (const auto format = text_of(schema, "format");
            !format.empty() && checked_format(format) == nullptr && !has(own_formats, format))
          report.warn(Topic::schemas, concat(where, " has the format '", format, "', which nothing checks"),
                      "Add a pattern, or check it in the handler.");
        if (text_of(descriptor, "kind") == "tool" && text_of(schema, "type") == "array" &&
            !schema.contains("items"))
          report.warn(Topic::schemas, concat(where, " is an array without items"),
                      "Some models' APIs refuse that. Say what the items are.");
      });
}

void check_tool_schema(const Json& tool, Report& report) {
  const Json& schema = member(tool, "inputSchema");
  if (schema.is_null()) {
    report.warn(Topic::schemas, concat(label_of(tool), " has no inputSchema"),
                "Give it one, so that a model knows what to send.");
  } else if (text_of(schema, "type") != "object") {
    report.fault(Topic::schemas, concat(label_of(tool), ": its inputSchema is not of the type object"),
                 R"(Models and MCP need "type": "object" at the top.)");
  }
  for (const char* keyword : {"oneOf", "anyOf", "allOf"}) {
    if (!schema.contains(keyword)) continue;
    report.fault(Topic::schemas, concat(label_of(tool), ": its inputSchema has ", keyword, " at the top"),
                 "Some models' APIs refuse that. Move it into a property, or check it in the handler.");
  }
  if (trim(text_of(tool, "description")).empty())
    report.warn(Topic::schemas, concat(label_of(tool), " has no description"),
                "Say what it does: a model chooses by that.");
}

void check_verb_flags(const Json& verb, Report& report) {
  const Json& properties = member(member(verb, "inputSchema"), "properties");
  for (const char* key : {"positionals", "shortFlags"}) {
    for (const Json& name : member(verb, key)) {
      if (!name.is_string() || properties.contains(name.get_ref<const std::string&>())) continue;
      report.fault(Topic::schemas,
                   concat(label_of(verb), ": ", key, " names ", dump(name), ", which its inputSchema lacks"),
                   "Add that property, or correct the name.");
    }
  }
}

}  // namespace

void check_names(const Json& descriptor, Report& report) {
  if (text_of(descriptor, "kind") != "tool") return;
  const auto name = text_of(descriptor, "name");
  if (!is_portable_name(name, "_-") || name.front() < 'A') {
    report.fault(Topic::names, concat("some models refuse '", name, "' as a tool's name"),
                 "Use at most 64 letters, digits, _ and -, and start with a letter or _.");
  }
  for (const auto& [property, schema] : member(member(descriptor, "inputSchema"), "properties").items()) {
    if (is_portable_name(property, "_-.")) continue;
    report.fault(Topic::names,
                 concat(label_of(descriptor), ": some models refuse '", property, "' as a property's name"),
                 "Use at most 64 letters, digits, dots, _ and -.");
  }
}

bool check_schemas(const Call& call, const Json& descriptor, Report& report) {
  for (const char* key : {"inputSchema", "outputSchema"}) {
    if (!descriptor.contains(key)) continue;
    if (const auto used = call.use(host::validate, {descriptor[key], Json::object()});
        !used && !used.error().has_reason(invalid_value)) {
      report.fault(Topic::schemas, concat(label_of(descriptor), ": ", key, ": ", used.error().message),
                   used.error().hint);
      return false;
    }
  }
  check_schema_parts(call, descriptor, report);
  if (text_of(descriptor, "kind") == "tool") check_tool_schema(descriptor, report);
  if (text_of(descriptor, "kind") == "verb") check_verb_flags(descriptor, report);
  return true;
}

}  // namespace tenon::authoring
