// The bodies of codec.hpp.
#pragma once

#include "tenon/codec.hpp"

namespace tenon {

Json detail::typed_schema(const char* type) {
  Json schema(Json::value_t::object);
  schema["type"] = type;
  return schema;
}

bool detail::Mismatch::expected(std::string_view wanted, const Json& got) {
  problem =
      concat("expected ", wanted, ", got ", got.is_structured() ? got.type_name() : dump(got).substr(0, 60));
  return false;
}

bool detail::Mismatch::inside(std::string_view step) {
  path = concat(step, path.empty() || path.starts_with('[') ? "" : ".", path);
  return false;
}

tl::unexpected<Error> detail::Mismatch::failure() const {
  return fail(Code::validation, concat(path, path.empty() ? "" : ": ", problem), "Correct that value.");
}

bool detail::decode_string(Json& json, std::string& value, Mismatch& mismatch) {
  if (!json.is_string()) return mismatch.expected("a string", json);
  value = std::move(json.get_ref<std::string&>());
  return true;
}

Json* detail::find_member(Json& object, std::string_view name) {
  auto& members = object.get_ref<Json::object_t&>();
  const auto found = members.find(name);
  return found == members.end() ? nullptr : &found->second;
}

void detail::put_member(Json& object, std::string_view name, Json value) {
  object.get_ref<Json::object_t&>().emplace(name, std::move(value));
}

void detail::add_property(Json& schema, const FieldRules& rules, Json property, bool required, Json preset) {
  const auto bound_to_json = [](double bound) {
    const bool whole = bound == std::trunc(bound) && std::abs(bound) < 0x1p63;
    return whole ? Json(static_cast<std::int64_t>(bound)) : Json(bound);
  };
  const bool list = text_of(property, "type") == "array";
  if (!rules.description.empty()) property["description"] = rules.description;
  if (rules.not_empty) property[list ? "minItems" : "minLength"] = 1;
  Json& item = list ? property["items"] : property;
  if (rules.minimum) item["minimum"] = bound_to_json(*rules.minimum);
  if (rules.maximum) item["maximum"] = bound_to_json(*rules.maximum);
  if (!rules.pattern.empty()) item["pattern"] = rules.pattern;
  if (!rules.format.empty()) item["format"] = rules.format;
  if (required) schema["required"].push_back(rules.name);
  if (!preset.empty() && preset != Json(false) && preset != Json("")) property["default"] = std::move(preset);
  schema["properties"][std::string(rules.name)] = std::move(property);
}

Json detail::object_schema(Direction direction) {
  Json schema = typed_schema("object");
  schema["properties"] = Json(Json::value_t::object);
  if (direction == Direction::input) schema["additionalProperties"] = false;
  return schema;
}

}  // namespace tenon
