#include "schema/keywords.hpp"

#include <algorithm>
#include <array>

#include "schema/value.hpp"

namespace tenon::schema {
namespace {

constexpr std::array keyword_table{
    Keyword{"$anchor", Shape::anchor, core_vocabulary},
    Keyword{"$comment", Shape::text, core_vocabulary | draft7_keywords},
    Keyword{"$defs", Shape::schema_map, core_vocabulary},
    Keyword{"$dynamicAnchor", Shape::anchor, core_vocabulary},
    Keyword{"$dynamicRef", Shape::text, core_vocabulary},
    Keyword{"$id", Shape::identifier, core_vocabulary},
    Keyword{"$id", Shape::text, draft7_keywords},
    Keyword{"$ref", Shape::text, core_vocabulary | draft7_keywords},
    Keyword{"$schema", Shape::text, core_vocabulary | draft7_keywords},
    Keyword{"$vocabulary", Shape::flag_map, core_vocabulary},
    Keyword{"additionalItems", Shape::schema, draft7_keywords},
    Keyword{"additionalProperties", Shape::schema, applicator_vocabulary | draft7_keywords},
    Keyword{"allOf", Shape::schema_list, applicator_vocabulary | draft7_keywords},
    Keyword{"anyOf", Shape::schema_list, applicator_vocabulary | draft7_keywords},
    Keyword{"const", Shape::anything, validation_vocabulary | draft7_keywords},
    Keyword{"contains", Shape::schema, applicator_vocabulary | draft7_keywords},
    Keyword{"contentEncoding", Shape::text, content_vocabulary | draft7_keywords},
    Keyword{"contentMediaType", Shape::text, content_vocabulary | draft7_keywords},
    Keyword{"contentSchema", Shape::schema, content_vocabulary},
    Keyword{"definitions", Shape::schema_map, core_vocabulary | draft7_keywords},
    Keyword{"dependencies", Shape::dependency_map, applicator_vocabulary | draft7_keywords},
    Keyword{"dependentRequired", Shape::names_map, validation_vocabulary},
    Keyword{"dependentSchemas", Shape::schema_map, applicator_vocabulary},
    Keyword{"deprecated", Shape::flag, meta_data_vocabulary},
    Keyword{"description", Shape::text, meta_data_vocabulary | draft7_keywords},
    Keyword{"else", Shape::schema, applicator_vocabulary | draft7_keywords},
    Keyword{"enum", Shape::list, validation_vocabulary | draft7_keywords},
    Keyword{"examples", Shape::list, meta_data_vocabulary | draft7_keywords},
    Keyword{"exclusiveMaximum", Shape::number, validation_vocabulary | draft7_keywords},
    Keyword{"exclusiveMinimum", Shape::number, validation_vocabulary | draft7_keywords},
    Keyword{"format", Shape::text, format_vocabulary | draft7_keywords},
    Keyword{"if", Shape::schema, applicator_vocabulary | draft7_keywords},
    Keyword{"items", Shape::schema, applicator_vocabulary},
    Keyword{"items", Shape::schema_or_list, draft7_keywords},
    Keyword{"maxContains", Shape::count, validation_vocabulary},
    Keyword{"maxItems", Shape::count, validation_vocabulary | draft7_keywords},
    Keyword{"maxLength", Shape::count, validation_vocabulary | draft7_keywords},
    Keyword{"maxProperties", Shape::count, validation_vocabulary | draft7_keywords},
    Keyword{"maximum", Shape::number, validation_vocabulary | draft7_keywords},
    Keyword{"minContains", Shape::count, validation_vocabulary},
    Keyword{"minItems", Shape::count, validation_vocabulary | draft7_keywords},
    Keyword{"minLength", Shape::count, validation_vocabulary | draft7_keywords},
    Keyword{"minProperties", Shape::count, validation_vocabulary | draft7_keywords},
    Keyword{"minimum", Shape::number, validation_vocabulary | draft7_keywords},
    Keyword{"multipleOf", Shape::positive, validation_vocabulary | draft7_keywords},
    Keyword{"not", Shape::schema, applicator_vocabulary | draft7_keywords},
    Keyword{"oneOf", Shape::schema_list, applicator_vocabulary | draft7_keywords},
    Keyword{"pattern", Shape::text, validation_vocabulary | draft7_keywords},
    Keyword{"patternProperties", Shape::schema_map, applicator_vocabulary | draft7_keywords},
    Keyword{"prefixItems", Shape::schema_list, applicator_vocabulary},
    Keyword{"properties", Shape::schema_map, applicator_vocabulary | draft7_keywords},
    Keyword{"propertyNames", Shape::schema, applicator_vocabulary | draft7_keywords},
    Keyword{"readOnly", Shape::flag, meta_data_vocabulary | draft7_keywords},
    Keyword{"required", Shape::names, validation_vocabulary | draft7_keywords},
    Keyword{"then", Shape::schema, applicator_vocabulary | draft7_keywords},
    Keyword{"title", Shape::text, meta_data_vocabulary | draft7_keywords},
    Keyword{"type", Shape::types, validation_vocabulary | draft7_keywords},
    Keyword{"unevaluatedItems", Shape::schema, unevaluated_vocabulary},
    Keyword{"unevaluatedProperties", Shape::schema, unevaluated_vocabulary},
    Keyword{"uniqueItems", Shape::flag, validation_vocabulary | draft7_keywords},
    Keyword{"writeOnly", Shape::flag, meta_data_vocabulary | draft7_keywords},
};
static_assert(std::ranges::is_sorted(keyword_table, {}, &Keyword::name));

template <class Test>
bool is_set_of(const Json& value, Test test) {
  std::size_t work = 0;
  return value.is_array() && std::all_of(value.begin(), value.end(), test) &&
         !find_repeat(value.get_ref<const Json::array_t&>(), work);
}

template <class Test>
bool is_map_of(const Json& value, Test test) {
  return value.is_object() && std::all_of(value.begin(), value.end(), test);
}

bool is_names(const Json& value) {
  return is_set_of(value, [](const Json& name) { return name.is_string(); });
}

bool is_anchor(std::string_view name) {
  const auto starts = [](char letter) {
    return letter == '_' || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
  };
  return !name.empty() && starts(name[0]) && std::ranges::all_of(name, [&](char letter) {
    return starts(letter) || letter == '-' || letter == '.' || (letter >= '0' && letter <= '9');
  });
}

}  // namespace

Vocabularies vocabulary_named(std::string_view name) {
  constexpr std::array<std::string_view, 7> names{"core",      "applicator", "unevaluated",      "validation",
                                                  "meta-data", "content",    "format-annotation"};
  const auto* found = std::ranges::find(names, name);
  return found == names.end() ? 0 : 1U << (found - names.begin());
}

Vocabularies meta_schema_at(std::string_view uri) {
  const auto skip = [&](std::string_view prefix) {
    const bool found = uri.starts_with(prefix);
    if (found) uri.remove_prefix(prefix.size());
    return found;
  };
  if (!skip("https://json-schema.org/") && !skip("http://json-schema.org/")) return 0;
  // Draft 7 only added keywords to draft 6.
  if (uri == "draft-07/schema" || uri == "draft-06/schema") return draft7_keywords;
  if (uri == "draft/2020-12/schema") return draft2020_keywords;
  return skip("draft/2020-12/meta/") ? vocabulary_named(uri) : 0;
}

const Keyword* find_keyword(std::string_view name, Vocabularies vocabularies) {
  const auto* found = std::ranges::lower_bound(keyword_table, name, {}, &Keyword::name);
  for (; found != keyword_table.end() && found->name == name; ++found) {
    if ((found->vocabularies & vocabularies) != 0) return found;
  }
  return nullptr;
}

std::string_view unmet_shape(Shape shape, const Json& value) {
  const auto need = [](bool met, std::string_view wanted) { return met ? std::string_view() : wanted; };
  const Types types = types_of(value);
  const std::string_view text = value.is_string() ? value.get_ref<const std::string&>() : std::string_view();
  switch (shape) {
    case Shape::anything:
    case Shape::schema:
      return {};
    case Shape::text:
      return need(value.is_string(), "a string");
    case Shape::flag:
      return need(value.is_boolean(), "true or false");
    case Shape::number:
      return need((types & number_type) != 0, "a number");
    case Shape::positive:
      return need((types & number_type) != 0 && exact(value) > 0, "a number above 0");
    case Shape::count:
      return need((types & integer_type) != 0 && exact(value) >= 0, "an integer of 0 or more");
    case Shape::list:
      return need(value.is_array(), "an array");
    case Shape::names:
      return need(is_names(value), "an array of distinct strings");
    case Shape::types:
      return need(
          type_named(value) != 0 || (is_set_of(value, type_named) && !value.empty()),
          "a type (string, integer, number, boolean, array, object, null) or an array of distinct types");
    case Shape::anchor:
      return need(is_anchor(text),
                  "a name of letters, digits, '_', '-' and '.' that starts with a letter or '_'");
    case Shape::identifier:
      return need(value.is_string() && !contains(text.substr(0, text.size() - 1), "#"),
                  "a URI without a fragment");
    case Shape::flag_map:
      return need(is_map_of(value, [](const Json& item) { return item.is_boolean(); }),
                  "an object of booleans");
    case Shape::names_map:
      return need(is_map_of(value, is_names), "an object of arrays of distinct strings");
    case Shape::schema_list:
      return need(value.is_array() && !value.empty(), "an array of one or more schemas");
    case Shape::schema_or_list:
      return need(!value.is_array() || !value.empty(), "a schema or an array of one or more schemas");
    case Shape::schema_map:
      return need(value.is_object(), "an object of schemas");
    case Shape::dependency_map:
      return need(is_map_of(value, [](const Json& item) { return !item.is_array() || is_names(item); }),
                  "an object of schemas or of arrays of distinct strings");
  }
  return {};
}

}  // namespace tenon::schema
