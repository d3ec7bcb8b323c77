#include "schema/shape.hpp"

namespace tenon::runtime {
namespace {

const Json* local_target(const Json& root, std::string_view reference) {
  if (!reference.starts_with("#/")) return reference == "#" ? &root : nullptr;
  const Json* target = &root;
  for (const auto key : split(reference.substr(2), '/')) target = &member(*target, key);
  return target;
}

}  // namespace

Shape::Shape(const Json& root, const std::vector<const Json*>& schemas) : root_(&root) {
  const auto add_part = [&](const Json* part) {
    if (part != nullptr && part->is_object() && !has(parts_, part)) parts_.push_back(part);
  };
  const auto add_type = [&](std::string_view type) {
    if (!has(types_, type)) types_.push_back(type);
  };
  for (const Json* schema : schemas) add_part(schema);
  for (std::size_t next = 0; next < parts_.size();) {
    const Json& part = *parts_[next++];
    add_part(local_target(root, text_of(part, "$ref")));
    for (const char* branching : {"allOf", "anyOf", "oneOf"}) {
      for (const Json& branch : member(part, branching)) add_part(&branch);
    }
    // Iterating over a lone value gives that value, and over null nothing.
    for (const Json& type : member(part, "type")) {
      if (type.is_string()) add_type(type.get_ref<const std::string&>());
    }
    if (part.contains("type")) continue;
    for (const Json& value : member(part, "enum")) add_type(value.type_name());
    if (part.contains("const")) add_type(part["const"].type_name());
    if (part.contains("properties")) add_type("object");
  }
}

bool Shape::is_only(std::string_view type) const {
  return allows(type) && types_.size() == (allows("null") ? 2 : 1);
}

const Json& Shape::keyword(std::string_view name) const {
  static const Json absent;
  const auto found =
      std::ranges::find_if(parts_, [&](const Json* part) { return !member(*part, name).is_null(); });
  return found == parts_.end() ? absent : member(**found, name);
}

std::map<std::string, Shape> Shape::members() const {
  std::map<std::string, std::vector<const Json*>> listed;
  for (const Json* part : parts_) {
    for (const auto& [name, schema] : member(*part, "properties").items()) listed[name].push_back(&schema);
  }
  std::map<std::string, Shape> shapes;
  for (const auto& [name, schemas] : listed) shapes.emplace(name, Shape(*root_, schemas));
  return shapes;
}

bool Shape::requires_member(std::string_view name) const {
  return has(keyword("required"), Json(name));
}

bool Shape::is_open() const {
  const Json& others = keyword("additionalProperties");
  if (!keyword("patternProperties").is_null()) return true;
  return others.is_null() ? keyword("properties").is_null() : others != Json(false);
}

std::vector<const Json*> Shape::possible_parts() const {
  for (auto parts = parts_;;) {
    auto more = parts;
    for (const Json* part : parts) {
      more.insert(more.end(), {&member(*part, "then"), &member(*part, "else")});
      for (const Json& dependent : member(*part, "dependentSchemas")) more.push_back(&dependent);
    }
    more = Shape(*root_, more).parts_;
    if (more.size() == parts.size()) return parts;
    parts = std::move(more);
  }
}

bool Shape::is_path() const {
  return std::ranges::any_of(possible_parts(),
                             [](const Json* part) { return text_of(*part, "format") == "path"; });
}

Shape Shape::at(const std::string& member_name) const {
  std::vector<const Json*> listed;
  std::vector<const Json*> others;
  for (const Json* part : possible_parts()) {
    if (const Json& own = member(member(*part, "properties"), member_name); !own.is_null()) {
      listed.push_back(&own);
      continue;
    }
    listed.push_back(&member(*part, "additionalProperties"));
    others.push_back(&member(*part, "unevaluatedProperties"));
    for (const Json& patterned : member(*part, "patternProperties")) others.push_back(&patterned);
  }
  if (std::ranges::none_of(listed, &Json::is_object)) listed = std::move(others);
  return {*root_, listed};
}

Shape Shape::at(std::size_t index) const {
  std::vector<const Json*> schemas;
  for (const Json* part : possible_parts()) {
    const Json& first = member(*part, "prefixItems");
    const Json& rest = member(*part, part->contains("items") ? "items" : "unevaluatedItems");
    schemas.push_back(first.is_array() && index < first.size() ? &first[index] : &rest);
  }
  return {*root_, schemas};
}

Shape Shape::below(std::string_view name) const {
  std::vector<const Json*> schemas;
  schemas.reserve(parts_.size());
  for (const Json* part : parts_) schemas.push_back(&member(*part, name));
  return {*root_, schemas};
}

std::string flag_spelling(std::string_view field) {
  std::string flag;
  char last = 0;
  for (const char letter : field) {
    if (letter >= 'A' && letter <= 'Z' && last >= 'a' && last <= 'z') flag += '-';
    flag += letter == '_' ? '-' : letter;
    last = letter;
  }
  return lower_case(flag);
}

namespace {

Result<> resolve_paths_in(const Shape& shape, Json& value,
                          const std::function<Result<std::string>(const std::string&)>& resolve) {
  if (value.is_string() && shape.is_path()) {
    TENON_TRY(resolved, resolve(value.get_ref<const std::string&>()));
    value = std::move(resolved);
  } else if (value.is_array()) {
    for (std::size_t i = 0; i < value.size(); ++i)
      TENON_CHECK(resolve_paths_in(shape.at(i), value[i], resolve));
  } else if (value.is_object()) {
    for (const auto& [key, item] : value.items()) TENON_CHECK(resolve_paths_in(shape.at(key), item, resolve));
  }
  return {};
}

}  // namespace

Result<> resolve_paths(const Json& schema, Json& input,
                       const std::function<Result<std::string>(const std::string&)>& resolve) {
  return resolve_paths_in(Shape(schema), input, resolve);
}

}  // namespace tenon::runtime
