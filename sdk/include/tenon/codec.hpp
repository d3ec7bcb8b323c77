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

/// One that a later release may give more values. A name that this build lacks is read as `fallback_of(T)`.
template <class T>
concept OpenEnum = NamedEnum<T> && requires(T value) { fallback_of(value); };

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

TENON_INLINE Json typed_schema(const char* type);

/// Where decoding failed. The path is built on the way back up, so success costs nothing.
struct Mismatch {
  std::string path;
  std::string problem;

  TENON_INLINE bool expected(std::string_view wanted, const Json& got);
  TENON_INLINE bool inside(std::string_view step);
  TENON_INLINE tl::unexpected<Error> failure() const;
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

TENON_INLINE bool decode_string(Json& json, std::string& value, Mismatch& mismatch);
TENON_INLINE Json* find_member(Json& object, std::string_view name);
TENON_INLINE void put_member(Json& object, std::string_view name, Json value);

template <class T>
bool decode_into(Json& json, T& value, Mismatch& mismatch);

// What is done for a field is compiled once for its type, and not again in each struct.
template <class T>
[[gnu::noinline]] bool decode_member(Json& object, const FieldRules& rules, T& value, Mismatch& mismatch) {
  if (Json* found = find_member(object, rules.name))
    return decode_into(*found, value, mismatch) || mismatch.inside(rules.name);
  if (may_be_absent<T>(rules)) return true;
  mismatch.problem = "is required";
  return mismatch.inside(rules.name);
}

/// Unknown members are the schema's business: a newer module may answer with more.
template <class T, std::size_t... place>
bool decode_record([[maybe_unused]] Json& object, [[maybe_unused]] T& value,
                   [[maybe_unused]] Mismatch& mismatch, std::index_sequence<place...> /*places*/) {
  return (decode_member(object, std::get<place>(T::fields).rules, value.*std::get<place>(T::fields).member,
                        mismatch) &&
          ...);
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
    return decode_string(json, value, mismatch);
  } else if constexpr (NamedEnum<T>) {
    auto named = json.is_string() ? enum_named<T>(json.get_ref<std::string&>()) : std::nullopt;
    if constexpr (OpenEnum<T>) {
      if (!named && json.is_string()) named = fallback_of(T{});
    }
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
    return decode_record(json, value, mismatch, places_of<T>);
  }
  return true;
}

}  // namespace detail

template <class T>
Result<T> decode(Json json) {
  T value{};
  detail::Mismatch mismatch;
  if (detail::decode_into(json, value, mismatch)) return value;
  return mismatch.failure();
}

template <class T>
Json encode(const T& value);

namespace detail {

template <class T>
[[gnu::noinline]] void encode_member(Json& object, std::string_view name, const T& value) {
  if constexpr (is_a<T, std::optional>) {
    if (value) encode_member(object, name, *value);
  } else {
    put_member(object, name, encode(value));
  }
}

template <class T, std::size_t... place>
Json encode_record([[maybe_unused]] const T& value, std::index_sequence<place...> /*places*/) {
  Json object(Json::value_t::object);
  (encode_member(object, std::get<place>(T::fields).rules.name, value.*std::get<place>(T::fields).member),
   ...);
  return object;
}

}  // namespace detail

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
    return detail::encode_record(value, detail::places_of<T>);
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

TENON_INLINE Json object_schema(Direction direction);
TENON_INLINE void add_property(Json& schema, const FieldRules& rules, Json property, bool required,
                               Json preset);

template <class T>
[[gnu::cold]] void describe_member(Json& schema, const FieldRules& rules, const T& initial,
                                   Direction direction) {
  const bool required = !may_be_absent<T>(rules);
  add_property(schema, rules, schema_of<T>(direction), required,
               !required && direction == Direction::input ? encode(initial) : Json());
}

template <class T, std::size_t... place>
[[gnu::cold]] Json record_schema(Direction direction, std::index_sequence<place...> /*places*/) {
  Json schema = object_schema(direction);
  [[maybe_unused]] const T initial{};
  (describe_member(schema, std::get<place>(T::fields).rules, initial.*std::get<place>(T::fields).member,
                   direction),
   ...);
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
    Json& names = schema[OpenEnum<T> && direction == Direction::output ? "examples" : "enum"];
    for (const std::string_view name : names_of(T{})) names.push_back(name);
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
    return detail::record_schema<T>(direction, detail::places_of<T>);
  }
}

/// `T{}` where the member is absent or does not fit.
template <class T>
T member_as(const Json& object, const char* key) {
  return decode<T>(member(object, key)).value_or(T{});
}

}  // namespace tenon

#ifndef TENON_COMPILED_SDK
#include "tenon/impl/codec.ipp"
#endif
