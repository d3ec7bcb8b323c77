#include "checking/samples.hpp"

#include "common/formats.hpp"

#include <limits>

namespace tenon::authoring {
namespace {

using Values = std::vector<Json>;

constexpr int deepest_sample = 4;
constexpr std::size_t most_samples = 400;
constexpr std::size_t long_text = 70'000;

class Sampler {
 public:
  Sampler(const Json& root, std::string_view file) : root_(root), file_(file) {}

  /// A value that the schema likely accepts. With `full`, an object has its optional members too.
  Json plain(const Json& given, int depth, bool full = false) {
    const Json& schema = resolved(given);
    if (schema.contains("const")) return schema["const"];
    for (const char* list : {"examples", "enum"}) {
      if (member(schema, list).is_array() && !schema[list].empty()) return schema[list][0];
    }
    if (schema.contains("default")) return schema["default"];
    const auto type = type_of(schema);
    if (type == "boolean") return true;
    if (type == "null" || depth > 2 * deepest_sample || !spend()) return nullptr;
    if (type == "integer" || type == "number") return plain_number(schema, type == "integer");
    if (type == "array") {
      const auto count =
          member(schema, "maxItems") == 0 ? 0 : std::max<std::size_t>(1, size_in(schema, "minItems", 0, 16));
      return Values(count, plain(member(schema, "items"), depth + 1));
    }
    if (type != "object") return plain_text(schema);
    Json object = Json::object();
    for (const auto& [name, property] : members_of(schema)) {
      if (full || has(member(schema, "required"), Json(name))) object[name] = plain(*property, depth + 1);
    }
    return object;
  }

  Values odd(const Json& given, int depth) {
    const Json& schema = resolved(given);
    if (depth > deepest_sample || !spend()) return {};
    const auto type = type_of(schema);
    Values values;
    if (member(schema, "enum").is_array()) {
      values = schema["enum"].get<Values>();
    } else if (type == "object") {
      values = odd_objects(schema, depth);
    } else if (type == "array") {
      values = {Json::array(),
                Values(size_in(schema, "maxItems", 100, 100), plain(member(schema, "items"), depth + 1))};
      for (Json& item : odd(member(schema, "items"), depth + 1))
        values.push_back(Json::array({std::move(item)}));
    } else if (type == "integer" || type == "number") {
      values = odd_numbers(schema);
    } else if (type == "boolean") {
      values = {true, false};
    } else {
      values = odd_texts(schema);
    }
    // Wrong types. These come as far as the handler only where the schema does not say what it needs.
    values.insert(values.end(), {Json(), Json(7), Json("seven"), Json::array({Json()}), Json::object()});
    return values;
  }

 private:
  /// A schema that refers to itself could otherwise grow a value without end.
  bool spend() { return ++visited_ < 20'000; }

  /// Follows local references, and takes the first of several choices.
  const Json& resolved(const Json& given) const {
    const Json* schema = &given;
    for (int step = 0; step < 8; ++step) {
      if (const auto reference = text_of(*schema, "$ref"); reference.starts_with('#')) {
        schema = &root_;
        for (const auto key : split(reference.substr(1), '/'))
          schema = key.empty() ? schema : &member(*schema, key);
      }
      for (const char* choice : {"anyOf", "oneOf", "allOf"}) {
        const Json& branches = member(*schema, choice);
        if (branches.is_array() && !branches.empty() && !schema->contains("type")) schema = &branches[0];
      }
    }
    return *schema;
  }

  static std::string_view type_of(const Json& schema) {
    for (const Json& type : member(schema, "type")) {
      if (type.is_string() && (type != "null" || schema["type"].is_string()))
        return type.get_ref<const std::string&>();
    }
    return schema.contains("properties") || schema.contains("required") ? "object" : "";
  }

  static std::size_t size_in(const Json& schema, const char* key, std::size_t otherwise, std::size_t most) {
    const Json& size = member(schema, key);
    return size.is_number_unsigned() ? std::min(size.get<std::size_t>(), most) : otherwise;
  }

  static std::vector<std::pair<std::string, const Json*>> members_of(const Json& schema) {
    std::vector<std::pair<std::string, const Json*>> members;
    const Json& properties = member(schema, "properties");
    for (const auto& [name, property] : properties.items()) members.emplace_back(name, &property);
    for (const Json& name : member(schema, "required")) {
      if (name.is_string() && !properties.contains(name.get_ref<const std::string&>()))
        members.emplace_back(name.get<std::string>(), &member(schema, "additionalProperties"));
    }
    return members;
  }

  static Json plain_number(const Json& schema, bool whole) {
    const auto bound = [&](const char* key, double otherwise) {
      return member(schema, key).is_number() ? schema[key].get<double>() : otherwise;
    };
    const double step = whole ? 1 : 0.001;
    const double least = bound("minimum", bound("exclusiveMinimum", -1e15) + step);
    const double most = bound("maximum", bound("exclusiveMaximum", 1e15) - step);
    const double value = std::min(std::max(bound("multipleOf", 1), least), most);
    return whole && std::abs(value) < 0x1p62 ? Json(static_cast<std::int64_t>(value)) : Json(value);
  }

  static Values odd_numbers(const Json& schema) {
    using Wide = std::numeric_limits<std::int64_t>;
    Values values{0,
                  -1,
                  0.5,
                  2.0,
                  std::int64_t{1} << 31,
                  Wide::max(),
                  Wide::min(),
                  std::numeric_limits<std::uint64_t>::max(),
                  1e308};
    for (const char* bound : {"minimum", "maximum"}) {
      if (schema.contains(bound)) values.push_back(schema[bound]);
    }
    return values;
  }

  Json plain_text(const Json& schema) const {
    const auto format = text_of(schema, "format");
    if (format == "path") return file_;
    if (format == "uri") return "https://example.invalid/";
    if (const StringFormat* known = checked_format(format)) return std::string(known->example);
    std::string text = "sample";
    text.resize(std::min(std::max(text.size(), size_in(schema, "minLength", 0, long_text)),
                         size_in(schema, "maxLength", long_text, long_text)),
                'x');
    return text;
  }

  Values odd_texts(const Json& schema) const {
    return {"",
            "1",
            file_,
            std::string(size_in(schema, "maxLength", long_text, long_text), 'A'),
            "\"quoted\" \\ \n\t\x1b",
            "Zoë 世界 🙂",
            std::string("a\0b", 3),
            "%s%s%s%n",
            "../missing"};
  }

  Values odd_objects(const Json& schema, int depth) {
    const Json base = plain(schema, depth);
    if (!base.is_object()) return {};
    Values values{base, plain(schema, depth, true)};
    auto members = members_of(schema);
    if (member(schema, "additionalProperties") != Json(false))
      members.emplace_back("name", &member(schema, "additionalProperties"));
    // Each member gets its share, so that the last ones are tried too.
    const std::size_t share =
        std::max<std::size_t>(8, most_samples / std::max<std::size_t>(1, members.size()));
    for (const auto& [name, property] : members) {
      if (base.contains(name)) values.emplace_back(base).erase(name);
      Values changes = odd(*property, depth + 1);
      changes.resize(std::min(changes.size(), share));
      for (Json& change : changes) values.emplace_back(base)[name] = std::move(change);
    }
    return values;
  }

  const Json& root_;
  std::string file_;
  int visited_ = 0;
};

}  // namespace

std::vector<Json> samples_of(const Json& schema, std::string_view file) {
  const Json root = schema.is_object() ? schema : Json{{"type", "object"}};
  Sampler sampler(root, file);
  Values all = member(root, "examples").is_array() ? root["examples"].get<Values>() : Values();
  all.push_back(sampler.plain(root, 0));
  for (Json& value : sampler.odd(root, 0)) all.push_back(std::move(value));
  Values distinct;
  for (Json& value : all) {
    if (distinct.size() < 2 * most_samples && !has(distinct, value)) distinct.push_back(std::move(value));
  }
  return distinct;
}

}  // namespace tenon::authoring
