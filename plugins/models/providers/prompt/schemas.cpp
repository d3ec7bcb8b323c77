#include "prompt/schemas.hpp"

#include <charconv>

#include "common/uri_reference.hpp"
#include "tenon/support/url.hpp"

namespace tenon::providers {
namespace {

constexpr const char* wrapper_key = "input";

bool holds_named_schemas(std::string_view keyword) {
  return is_any(keyword, {"properties", "patternProperties", "dependentSchemas"});
}

bool holds_schemas(std::string_view keyword) {
  return is_any(keyword, {"items", "prefixItems", "anyOf", "oneOf", "allOf", "not", "if", "then", "else",
                          "contains", "propertyNames", "additionalProperties", "unevaluatedProperties"});
}

bool has_type(const Json& schema, const char* type) {
  const Json& declared = member(schema, "type");
  return declared.is_array() ? has(declared, Json(type)) : declared == Json(type);
}

void add_note(Json& schema, std::string_view note) {
  const auto before = text_of(schema, "description");
  schema["description"] = concat(before, before.empty() ? "" : " ", '(', note, ')');
}

void rename_keyword(Json& schema, const char* from, const char* to) {
  if (!schema.contains(from) || schema.contains(to)) return;
  schema[to] = std::move(schema[from]);
  schema.erase(from);
}

/// Makes `schema` ask for what `other` does too. Where both set a keyword, its own stays.
void absorb(Json& schema, const Json& other) {
  for (const auto& [keyword, value] : other.items()) {
    if (!schema.contains(keyword)) {
      schema[keyword] = value;
    } else if (Json& own = schema[keyword]; keyword == "properties" && own.is_object() && value.is_object()) {
      for (const auto& [name, property] : value.items()) own.emplace(name, property);
    } else if (keyword == "required" && own.is_array()) {
      for (const Json& name : items_of(value)) {
        if (!has(own, name)) own.push_back(name);
      }
    }
  }
}

const Json* find_anchor(const Json& schema, std::string_view reference) {
  if (text_of(schema, "$id") == reference || concat('#', text_of(schema, "$anchor")) == reference)
    return &schema;
  if (!schema.is_structured()) return nullptr;
  for (const Json& child : schema) {
    if (const Json* found = find_anchor(child, reference)) return found;
  }
  return nullptr;
}

class SchemaAdapter {
 public:
  SchemaAdapter(const Json& root, Dialect dialect) : root_(root), dialect_(dialect) {}

  Json adapt(const Json& schema) {
    Json adapted = expand(schema);
    restrict(adapted);
    return adapted;
  }

 private:
  /// A few references can stand for a schema of any size.
  static constexpr std::size_t most_nodes = 4000;
  static constexpr std::size_t deepest = 48;

  const Json* find(std::string_view reference) const {
    if (reference == "#") return &root_;
    if (!reference.starts_with("#/")) return find_anchor(root_, reference);
    const Json* place = &root_;
    for (const std::string& step : pointer_tokens(url::decode_leniently(reference.substr(1)))) {
      std::size_t index = place->size();
      std::from_chars(step.data(), step.data() + step.size(), index);
      place = place->is_array() && index < place->size() ? &(*place)[index] : &member(*place, step);
    }
    return place->is_null() ? nullptr : place;
  }

  Json follow(std::string_view reference) {
    const Json* target = find(reference);
    if (target == nullptr) return Json::object();
    const bool loops = has(open_, target);
    if (!loops && nodes_ < most_nodes && open_.size() < deepest) return expand(*target);
    Json outline = Json::object();
    if (target->contains("type")) outline["type"] = member(*target, "type");
    if (loops) add_note(outline, "of the same shape as the value that holds it");
    return outline;
  }

  Json expand_each(std::string_view keyword, const Json& value) {
    if (holds_named_schemas(keyword) && value.is_object()) {
      Json named = Json::object();
      for (const auto& [name, schema] : value.items()) {
        if (schema != Json(false)) named[name] = expand(schema);
      }
      return named;
    }
    if (!holds_schemas(keyword) || (value.is_boolean() && keyword.ends_with("Properties"))) return value;
    if (!value.is_array()) return expand(value);
    Json listed = Json::array();
    for (const Json& schema : value) listed.push_back(expand(schema));
    return listed;
  }

  /// A copy without references, in the words of draft 2020-12.
  Json expand(const Json& schema) {
    Json copy = Json::object();
    if (!schema.is_object()) return copy;
    ++nodes_;
    open_.push_back(&schema);
    for (const auto& [keyword, value] : schema.items()) {
      if (!keyword.starts_with('$') && !is_any(keyword, {"definitions", "additionalItems"}))
        copy[keyword] = expand_each(keyword, value);
    }
    if (const auto reference = text_of(schema, "$ref"); !reference.empty()) absorb(copy, follow(reference));
    open_.pop_back();
    if (member(copy, "items").is_array()) rename_keyword(copy, "items", "prefixItems");
    if (const Json all = member(copy, "allOf"); all.is_array() && !std::ranges::any_of(all, is_conditional)) {
      copy.erase("allOf");
      for (const Json& part : all) absorb(copy, part);
    }
    if (!member(copy, "required").is_array()) copy.erase("required");
    return copy;
  }

  static bool is_conditional(const Json& schema) {
    return schema.contains("if") || schema.contains("not") || schema.contains("anyOf") ||
           schema.contains("oneOf");
  }

  static bool fits_a_grammar(std::string_view keyword, const Json& value) {
    constexpr int most_repetitions = 1000;
    if (is_any(keyword, {"minLength", "maxLength", "minItems", "maxItems"}))
      return value <= Json(most_repetitions);
    return keyword != "pattern";
  }

  bool knows(std::string_view keyword, const Json& value) const {
    if (dialect_ == Dialect::grammar) return fits_a_grammar(keyword, value);
    if (is_any(keyword, {"type", "title", "description", "properties", "required", "items", "anyOf"}))
      return true;
    if (dialect_ == Dialect::gemini) {
      if (keyword == "enum")
        return std::ranges::all_of(value, [](const Json& it) { return it.is_string() || it.is_number(); });
      return is_any(keyword, {"format", "prefixItems", "minItems", "maxItems", "minimum", "maximum",
                              "additionalProperties"});
    }
    if (keyword == "enum")
      return std::ranges::all_of(value, [](const Json& it) { return it.is_primitive(); });
    if (keyword == "minItems") return value == Json(0) || value == Json(1);
    return keyword == "format" && value.is_string() &&
           is_any(value.get_ref<const std::string&>(), {"date-time", "time", "date", "duration", "email",
                                                        "hostname", "uri", "ipv4", "ipv6", "uuid"});
  }

  void describe_unknown_keywords(Json& schema) const {
    std::vector<std::string> notes;
    std::erase_if(schema.get_ref<Json::object_t&>(), [&](const auto& entry) {
      if (knows(entry.first, entry.second)) return false;
      notes.push_back(concat(entry.first, ": ", dump(entry.second)));
      return true;
    });
    if (!notes.empty()) add_note(schema, join(notes, ", "));
  }

  void keep_known_keywords(Json& schema) const {
    if (dialect_ == Dialect::grammar) return describe_unknown_keywords(schema);
    rename_keyword(schema, "oneOf", "anyOf");
    if (schema.contains("const")) schema["const"] = Json::array({schema["const"]});
    rename_keyword(schema, "const", "enum");
    if (dialect_ == Dialect::closed && schema.contains("properties")) schema.erase("additionalProperties");
    describe_unknown_keywords(schema);
    if (schema.contains("required")) {
      // Gemini refuses a required member that is not described, and a closed object would forbid it.
      for (const Json& name : Json(schema["required"])) {
        if (name.is_string() && (schema["properties"].is_null() || schema["properties"].is_object()))
          schema["properties"].emplace(name.get<std::string>(), Json::object());
      }
    }
    if (dialect_ == Dialect::closed && has_type(schema, "object")) schema["additionalProperties"] = false;
  }

  void restrict(Json& schema) const {
    if (!schema.is_object()) return;
    if (dialect_ != Dialect::general) keep_known_keywords(schema);
    if (has_type(schema, "array") && !schema.contains("items")) schema["items"] = Json::object();
    for (auto& [keyword, value] : schema.get_ref<Json::object_t&>()) {
      if (holds_named_schemas(keyword) || (holds_schemas(keyword) && value.is_array())) {
        for (Json& inner : value) restrict(inner);
      } else if (holds_schemas(keyword)) {
        restrict(value);
      }
    }
  }

  const Json& root_;
  Dialect dialect_;
  std::vector<const Json*> open_;
  std::size_t nodes_ = 0;
};

}  // namespace

Json adapt_schema(const Json& schema, Dialect dialect) {
  return SchemaAdapter(schema, dialect).adapt(schema);
}

bool is_plain_object(const Json& schema) {
  for (const char* keyword : {"anyOf", "oneOf", "allOf", "not", "enum", "const"}) {
    if (schema.contains(keyword)) return false;
  }
  return text_of(schema, "type") == "object" || !schema.contains("type");
}

bool is_strict(const Json& schema) {
  if (!schema.contains("type") && !schema.contains("anyOf")) return false;
  for (const auto& [keyword, value] : schema.items()) {
    if (!is_any(keyword,
                {"type", "title", "description", "properties", "required", "additionalProperties", "items",
                 "anyOf", "enum", "const", "pattern", "minimum", "maximum", "minItems", "maxItems"}))
      return false;
  }
  const Json& properties = member(schema, "properties");
  if (has_type(schema, "object") && (member(schema, "additionalProperties") != Json(false) ||
                                     member(schema, "required").size() != properties.size()))
    return false;
  return std::ranges::all_of(properties, is_strict) &&
         std::ranges::all_of(member(schema, "anyOf"), is_strict) &&
         std::ranges::all_of(items_of(member(schema, "items")), is_strict);
}

bool holds_a_map(const Json& schema) {
  if (!schema.is_object()) return false;
  const Json& others = member(schema, "additionalProperties");
  if (others.is_object() || schema.contains("patternProperties") ||
      (has_type(schema, "object") && others != Json(false) && !schema.contains("properties")))
    return true;
  return std::ranges::any_of(schema.get_ref<const Json::object_t&>(), [](const auto& entry) {
    const auto& [keyword, value] = entry;
    if (holds_named_schemas(keyword) || (holds_schemas(keyword) && value.is_array()))
      return std::ranges::any_of(value, holds_a_map);
    return holds_schemas(keyword) && holds_a_map(value);
  });
}

Json wrap_schema(Json schema) {
  Json wrapper{{"type", "object"}, {"additionalProperties", false}};
  wrapper["properties"][wrapper_key] = std::move(schema);
  wrapper["required"].push_back(wrapper_key);
  return wrapper;
}

std::string wrap_value(std::string_view json) {
  return concat("{\"", wrapper_key, "\":", json, '}');
}

std::string unwrap_value(std::string text) {
  const auto object = object_in(text);
  if (!object || object->size() != 1 || !object->contains(wrapper_key)) return text;
  // Cut from the text, so that the members keep the order in which the model wrote them.
  const auto start = text.find(':') + 1;
  return std::string(trim(std::string_view(text).substr(start, text.rfind('}') - start)));
}

}  // namespace tenon::providers
