// Between C++ values and JSON: schema_of<T>(), decode<T>() and encode().
//
// T is bool, an integer, a floating-point number, std::string, Json, a struct with `fields`, or a
// std::optional, std::vector or std::map<std::string, ...> of those. An enum that counts from 0 travels
// by name, given a function beside it:
//
//   enum class Size { small, large };
//   constexpr auto names_of(Size) { return std::array{"small", "large"}; }
//
// Decoding is strict: 1.9 is no integer, -1 is no unsigned, and "1" is no number.
#pragma once

#include <cmath>
#include <concepts>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tenon/fields.hpp"
#include "tenon/json.hpp"

namespace tenon {

template <class T>
concept NamedEnum = std::is_enum_v<T> && requires(T value) { names_of(value); };

template <NamedEnum T>
constexpr std::string_view name_of(T value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

template <NamedEnum T>
constexpr std::optional<T> enum_named(std::string_view name) {
  constexpr auto names = names_of(T{});
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (name == names[i]) return static_cast<T>(i);
  }
  return std::nullopt;
}

namespace detail {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
constexpr bool may_be_absent(const FieldRules& rules) {
  return rules.defaulted || std::same_as<T, bool> || is_a<T, std::optional>;
}

inline Json bound_to_json(double bound) {
  const bool whole = bound == std::trunc(bound) && std::abs(bound) < 0x1p63;
  return whole ? Json(static_cast<std::int64_t>(bound)) : Json(bound);
}

inline Json typed_schema(const char* type) {
  Json schema(Json::value_t::object);
  schema["type"] = type;
  return schema;
}

inline void add_rules(Json& schema, const FieldRules& rules) {
  const bool list = text_of(schema, "type") == "array";
  if (!rules.description.empty()) schema["description"] = rules.description;
  if (rules.not_empty) schema[list ? "minItems" : "minLength"] = 1;
  Json& item = list ? schema["items"] : schema;
  if (rules.minimum) item["minimum"] = bound_to_json(*rules.minimum);
  if (rules.maximum) item["maximum"] = bound_to_json(*rules.maximum);
  if (!rules.pattern.empty()) item["pattern"] = rules.pattern;
  if (!rules.format.empty()) item["format"] = rules.format;
}

/// Where decoding failed. The path is built on the way back up, so success costs nothing.
struct Mismatch {
  std::string path;
  std::string problem;

  bool expected(std::string_view wanted, const Json& got) {
    problem = concat("expected ", wanted, ", got ",
                     got.is_structured() ? got.type_name() : dump(got).substr(0, 60));
    return false;
  }
  bool inside(std::string_view step) {
    path = concat(step, path.empty() || path.starts_with('[') ? "" : ".", path);
    return false;
  }
};

template <std::integral T>
bool decode_integer(const Json& json, T& value, Mismatch& mismatch) {
  const auto keep = [&](auto number) {
    value = static_cast<T>(number);
    return std::in_range<T>(number);
  };
  if (json.is_number_unsigned()) {
    if (keep(json.get<std::uint64_t>())) return true;
  } else if (json.is_number_integer()) {
    if (keep(json.get<std::int64_t>())) return true;
  } else if (json.is_number_float()) {
    // Past 2^53 a double no longer says which integer was written.
    const auto number = json.get<double>();
    if (number == std::trunc(number) && std::abs(number) <= 0x1p53 &&
        keep(static_cast<std::int64_t>(number))) {
      return true;
    }
  }
  return mismatch.expected(
      concat("an integer from ", +std::numeric_limits<T>::min(), " to ", +std::numeric_limits<T>::max()),
      json);
}

/// Moves strings out of `json`.
template <class T>
bool decode_into(Json& json, T& value, Mismatch& mismatch) {
  if constexpr (std::same_as<T, Json>) {
    value = std::move(json);
  } else if constexpr (std::same_as<T, bool>) {
    if (!json.is_boolean()) return mismatch.expected("true or false", json);
    value = json.get<bool>();
  } else if constexpr (std::integral<T>) {
    return decode_integer(json, value, mismatch);
  } else if constexpr (std::floating_point<T>) {
    if (!json.is_number() || std::abs(json.get<double>()) > std::numeric_limits<T>::max()) {
      return mismatch.expected("a number", json);
    }
    value = json.get<T>();
  } else if constexpr (std::same_as<T, std::string>) {
    if (!json.is_string()) return mismatch.expected("a string", json);
    value = std::move(json.get_ref<std::string&>());
  } else if constexpr (NamedEnum<T>) {
    const auto named = json.is_string() ? enum_named<T>(json.get_ref<std::string&>()) : std::nullopt;
    if (!named) return mismatch.expected(concat("one of ", join(names_of(T{}), ", ")), json);
    value = *named;
  } else if constexpr (is_a<T, std::optional>) {
    value.reset();
    return json.is_null() || decode_into(json, value.emplace(), mismatch);
  } else if constexpr (is_a<T, std::vector>) {
    if (!json.is_array()) return mismatch.expected("an array", json);
    value.clear();
    for (Json& item : json.get_ref<Json::array_t&>()) {
      typename T::value_type decoded{};
      if (!decode_into(item, decoded, mismatch)) return mismatch.inside(concat('[', value.size(), ']'));
      value.push_back(std::move(decoded));
    }
  } else if constexpr (is_a<T, std::map>) {
    if (!json.is_object()) return mismatch.expected("an object", json);
    value.clear();
    for (auto& [key, item] : json.get_ref<Json::object_t&>()) {
      if (!decode_into(item, value[key], mismatch)) return mismatch.inside(key);
    }
  } else {
    static_assert(Record<T>, "This type has no JSON form. Give it a `fields` list: see tenon/fields.hpp.");
    if (!json.is_object()) return mismatch.expected("an object", json);
    // Unknown members are the schema's business: a newer module may answer with more.
    auto& members = json.get_ref<Json::object_t&>();
    bool decoded = true;
    for_each_field<T>([&]<class Listed>(const Listed& field) {
      if (!decoded) return;
      if (const auto found = members.find(field.rules.name); found != members.end()) {
        decoded = decode_into(found->second, value.*field.member, mismatch);
      } else if (!may_be_absent<typename Listed::Type>(field.rules)) {
        mismatch.problem = "is required";
        decoded = false;
      }
      if (!decoded) mismatch.inside(field.rules.name);
    });
    return decoded;
  }
  return true;
}

}  // namespace detail

template <class T>
Result<T> decode(Json json) {
  T value{};
  detail::Mismatch mismatch;
  if (detail::decode_into(json, value, mismatch)) return value;
  return fail(Code::validation, concat(mismatch.path, mismatch.path.empty() ? "" : ": ", mismatch.problem),
              "Correct that value.");
}

/// An empty std::optional is left out of its struct.
template <class T>
Json encode(const T& value) {
  if constexpr (NamedEnum<T>) {
    return name_of(value);
  } else if constexpr (detail::is_a<T, std::optional>) {
    return value ? encode(*value) : Json();
  } else if constexpr (detail::is_a<T, std::vector>) {
    Json list(Json::value_t::array);
    for (const typename T::value_type& item : value) list.push_back(encode(item));
    return list;
  } else if constexpr (detail::is_a<T, std::map>) {
    Json object(Json::value_t::object);
    for (const auto& [key, item] : value) object[key] = encode(item);
    return object;
  } else if constexpr (Record<T>) {
    Json object(Json::value_t::object);
    for_each_field<T>([&]<class Listed>(const Listed& field) {
      if constexpr (detail::is_a<typename Listed::Type, std::optional>) {
        if (!(value.*field.member)) return;
      }
      object.get_ref<Json::object_t&>().emplace(field.rules.name, encode(value.*field.member));
    });
    return object;
  } else {
    return Json(value);
  }
}

/// An input's objects refuse unknown members. An output's allow them, so that it can grow.
enum class Direction { input, output };

template <class T>
Json schema_of(Direction direction = Direction::input);

namespace detail {

/// Outside a struct there is no member to leave out, so an empty std::optional is null.
template <class T>
Json item_schema(Direction direction) {
  if constexpr (is_a<T, std::optional>) {
    Json either(Json::value_t::object);
    either["anyOf"] = Json::array({schema_of<T>(direction), typed_schema("null")});
    return either;
  } else {
    return schema_of<T>(direction);
  }
}

template <Record T>
Json record_schema(Direction direction) {
  Json schema = typed_schema("object");
  Json& properties = schema["properties"] = Json(Json::value_t::object);
  if (direction == Direction::input) schema["additionalProperties"] = false;
  [[maybe_unused]] const T initial{};
  for_each_field<T>([&]<class Listed>(const Listed& field) {
    using Type = typename Listed::Type;
    Json& property = properties[std::string(field.rules.name)] = schema_of<Type>(direction);
    add_rules(property, field.rules);
    if (!may_be_absent<Type>(field.rules)) {
      schema["required"].push_back(field.rules.name);
    } else if (direction == Direction::input) {
      Json preset = encode(initial.*field.member);
      const bool blank = preset.empty() || preset == Json(false) || preset == Json("");
      if (!blank) property["default"] = std::move(preset);
    }
  });
  return schema;
}

}  // namespace detail

template <class T>
Json schema_of(Direction direction) {
  if constexpr (std::same_as<T, Json>) {
    return Json(Json::value_t::object);
  } else if constexpr (std::same_as<T, bool>) {
    return detail::typed_schema("boolean");
  } else if constexpr (std::integral<T>) {
    Json schema = detail::typed_schema("integer");
    if (std::is_unsigned_v<T>) schema["minimum"] = 0;
    return schema;
  } else if constexpr (std::floating_point<T>) {
    return detail::typed_schema("number");
  } else if constexpr (std::same_as<T, std::string>) {
    return detail::typed_schema("string");
  } else if constexpr (NamedEnum<T>) {
    Json schema = detail::typed_schema("string");
    for (const std::string_view name : names_of(T{})) schema["enum"].push_back(name);
    return schema;
  } else if constexpr (detail::is_a<T, std::optional>) {
    return schema_of<typename T::value_type>(direction);
  } else if constexpr (detail::is_a<T, std::vector>) {
    Json schema = detail::typed_schema("array");
    schema["items"] = detail::item_schema<typename T::value_type>(direction);
    return schema;
  } else if constexpr (detail::is_a<T, std::map>) {
    Json schema = detail::typed_schema("object");
    schema["additionalProperties"] = detail::item_schema<typename T::mapped_type>(direction);
    return schema;
  } else {
    static_assert(Record<T>, "This type has no JSON form. Give it a `fields` list: see tenon/fields.hpp.");
    return detail::record_schema<T>(direction);
  }
}

}  // namespace tenon
