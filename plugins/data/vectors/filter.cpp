#include "filter.hpp"

namespace tenon::vectors {
namespace {

constexpr std::size_t most_filter_values = 1000;

/// PostgreSQL keeps no NUL.
bool is_plain(const Json& value) {
  return value.is_number() || value.is_boolean() ||
         (value.is_string() && !contains(value.get_ref<const std::string&>(), {"\0", 1}));
}

Result<Condition> condition_of(const std::string& field, const std::string& name, const Json& operand) {
  const auto wrong = [&](std::string_view cause, std::string hint) {
    return fail(Code::validation, concat("the filter on '", field, "' ", cause), std::move(hint));
  };
  const auto test = enum_named<Test>(name);
  if (!test)
    return wrong(concat("has the unknown test '", name, "'"),
                 concat("Use ", join(names_of(Test{}), ", "), '.'));
  if (test == Test::in && !operand.is_array())
    return wrong("has `in` without a list", "Write {\"in\": [1, 2]}.");
  Condition condition{field, *test,
                      test == Test::in ? operand.get<std::vector<Json>>() : std::vector<Json>(1, operand)};
  if (condition.compares() && !operand.is_number())
    return wrong(concat("has `", name, "` without a number"), "Give a number.");
  if (!is_plain(field) || !std::ranges::all_of(condition.values, is_plain))
    return wrong("has a wrong value",
                 "Give a string without NUL, a number or a boolean. For several, use `in`.");
  return condition;
}

}  // namespace

bool Condition::holds(const Metadata& metadata) const {
  const auto found = metadata.find(field);
  if (found == metadata.end()) return test == Test::ne;
  const Json& value = found->second;
  if (!compares()) {
    // A plain value iterates as a list of one.
    const bool equal = std::ranges::any_of(value, [&](const Json& item) { return has(values, item); });
    return equal != (test == Test::ne);
  }
  if (!value.is_number()) return false;
  if (value == values[0]) return test == Test::gte || test == Test::lte;
  return (value < values[0]) == (test == Test::lt || test == Test::lte);
}

Result<Conditions> conditions_of(const Filter& filter) {
  Conditions conditions;
  std::size_t values = 0;
  for (const auto& [field, written] : filter) {
    const Json tests = written.is_object() && !written.empty() ? written : Json{{"eq", written}};
    for (const auto& [name, operand] : tests.items()) {
      TENON_TRY(condition, condition_of(field, name, operand));
      values += std::max<std::size_t>(condition.values.size(), 1);
      conditions.push_back(std::move(condition));
    }
  }
  if (values <= most_filter_values) return conditions;
  return fail(Code::validation, concat("a filter may have ", most_filter_values, " values"),
              "Search in parts.");
}

Result<> check_metadata(const Metadata& metadata) {
  for (const auto& [field, value] : metadata) {
    if (is_plain(field) && (value.is_array() ? std::ranges::all_of(value, is_plain) : is_plain(value)))
      continue;
    return fail(Code::validation, concat("the metadata '", field, "' has a wrong value"),
                "Give a string without NUL, a number, a boolean, or a list of those.");
  }
  if (dump(encode(metadata)).size() <= most_metadata_bytes) return {};
  return fail(Code::validation, "a vector's metadata may have 16 KiB",
              "Keep the rest in a table of your own.");
}

Result<Metadata> metadata_in(const Json& column) {
  return parse_json(column.get_ref<const std::string&>(), "a vector's metadata").and_then(decode<Metadata>);
}

}  // namespace tenon::vectors
