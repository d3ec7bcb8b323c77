// Reading a TOML manifest as JSON. It needs toml++'s headers, and links nothing.
#pragma once

// toml++ 3.3 asserts on some malformed input that it goes on to report properly, such as "[[[".
// Under NDEBUG it tells the optimiser to assume the same, so both are switched off.
#pragma push_macro("NDEBUG")
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#define TOML_HEADER_ONLY 1
#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/json.hpp"

namespace tenon {

namespace detail {

inline Json toml_to_json(const toml::node& node, std::size_t levels) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* whole = node.as_integer()) return whole->get();
  if (const auto* number = node.as_floating_point()) return number->get();
  Json value;
  if (levels == 0) return value;
  if (const auto* table = node.as_table()) {
    value = Json::object();
    for (const auto& [key, item] : *table) value[std::string(key.str())] = toml_to_json(item, levels - 1);
  } else if (const auto* array = node.as_array()) {
    value = Json::array();
    for (const auto& item : *array) value.push_back(toml_to_json(item, levels - 1));
  }
  return value;
}

/// Empties the deepest first, so that freeing a table never recurses.
inline void take_apart(toml::table& top) {
  std::vector<toml::node*> nodes{&top};
  for (std::size_t next = 0; next < nodes.size(); ++next) {
    if (auto* table = nodes[next]->as_table()) {
      for (auto&& [key, item] : *table) nodes.push_back(&item);
    } else if (auto* array = nodes[next]->as_array()) {
      for (auto& item : *array) nodes.push_back(&item);
    }
  }
  for (; !nodes.empty(); nodes.pop_back()) {
    if (auto* table = nodes.back()->as_table()) table->clear();
    if (auto* array = nodes.back()->as_array()) array->clear();
  }
}

}  // namespace detail

/// Dates, times and whatever lies over 256 levels deep become null.
/// An error reads "ORIGIN:LINE: invalid TOML: CAUSE".
inline Result<Json> parse_toml(std::string_view text, std::string_view origin = "input") {
  // Each dot of a key nests a table, and toml++ walks tables recursively.
  constexpr std::ptrdiff_t most_dots = 10000;
  if (std::ranges::count(text, '.') > most_dots) {
    return fail(Code::validation, concat(origin, ": TOML with more than ", most_dots, " dots is not read"),
                "Make it smaller.");
  }
  auto parsed = toml::parse(text);
  if (parsed) {
    Json value = detail::toml_to_json(parsed.table(), max_json_depth);
    detail::take_apart(parsed.table());
    return value;
  }
  const auto& fault = parsed.error();
  return fail(Code::validation,
              concat(origin, ':', fault.source().begin.line, ": invalid TOML: ", fault.description()),
              "Correct the TOML at that line.");
}

}  // namespace tenon
