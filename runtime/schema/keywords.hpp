// The keywords of each dialect and the form of their values: what the official meta-schemas state.
#pragma once

#include <cstddef>
#include <string_view>

#include "tenon/json.hpp"

namespace tenon::schema {

/// The keywords in force. Draft 7 has no vocabularies, so it counts as one.
using Vocabularies = unsigned;
enum VocabularyBit : Vocabularies {
  core_vocabulary = 1,
  applicator_vocabulary = 2,
  unevaluated_vocabulary = 4,
  validation_vocabulary = 8,
  meta_data_vocabulary = 16,
  content_vocabulary = 32,
  format_vocabulary = 64,
  draft2020_keywords = 127,
  draft7_keywords = 128,
};

/// For the last part of a vocabulary's URI, such as "core"; 0 where it is unknown.
Vocabularies vocabulary_named(std::string_view name);
/// The keywords that the official meta-schema at `uri` covers; 0 where there is none.
Vocabularies meta_schema_at(std::string_view uri);

enum class Shape {
  anything,
  text,
  flag,
  number,
  positive,
  count,
  list,
  names,
  types,
  anchor,
  identifier,
  flag_map,
  names_map,
  schema,
  schema_list,
  schema_or_list,
  schema_map,
  dependency_map,
};

struct Keyword {
  std::string_view name;
  Shape shape;
  Vocabularies vocabularies;
};

/// Null for a keyword that is not in force, which a schema may hold to no effect.
const Keyword* find_keyword(std::string_view name, Vocabularies vocabularies);

/// What `value` should have been, or "" where it has the shape. Subschemas are left to the caller.
std::string_view unmet_shape(Shape shape, const Json& value);

inline constexpr std::string_view schema_shape = "a schema (an object, true or false)";

/// Calls `visit(subschema, step...)` for each subschema in a well-formed value, until it returns false.
/// The step is the key or the index, and is left out where the value is itself the subschema.
template <class Visit>
bool each_subschema(Shape shape, const Json& value, const Visit& visit) {
  if (shape == Shape::schema || (shape == Shape::schema_or_list && !value.is_array())) return visit(value);
  if (shape == Shape::schema_list || shape == Shape::schema_or_list) {
    for (std::size_t i = 0; i < value.size(); ++i) {
      if (!visit(value[i], i)) return false;
    }
  } else if (shape == Shape::schema_map || shape == Shape::dependency_map) {
    for (const auto& [name, item] : value.get_ref<const Json::object_t&>()) {
      if ((shape == Shape::schema_map || !item.is_array()) && !visit(item, name)) return false;
    }
  }
  return true;
}

}  // namespace tenon::schema
