// What can be read off a JSON Schema without a value: its types, members and items.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/json.hpp"

namespace tenon::runtime {

/// Looks through `$ref` within the document, `allOf`, `anyOf` and `oneOf`. It only guides coercion and
/// help: the validator has the last word. The schema must outlive it.
class Shape {
 public:
  explicit Shape(const Json& root) : Shape(root, {&root}) {}

  bool allows(std::string_view type) const { return has(types_, type); }
  bool is_only(std::string_view type) const;
  bool is_untyped() const { return types_.empty(); }
  /// The first value of a keyword, or null.
  const Json& keyword(std::string_view name) const;

  std::map<std::string, Shape> members() const;
  bool requires_member(std::string_view name) const;
  /// Whether it takes members that it does not list.
  bool is_open() const;
  Shape other_members() const { return below("additionalProperties"); }
  Shape items() const { return below("items"); }

  /// Whether any of its branches says "format": "path".
  bool is_path() const;
  /// All the schemas that may apply to one member or item, also under a condition or a pattern.
  Shape at(const std::string& member_name) const;
  Shape at(std::size_t index) const;

 private:
  Shape(const Json& root, const std::vector<const Json*>& schemas);
  /// Its parts, with those that apply only under a condition.
  std::vector<const Json*> possible_parts() const;
  Shape below(std::string_view name) const;

  const Json* root_;
  std::vector<const Json*> parts_;
  std::vector<std::string_view> types_;
};

/// `maxCount` and `max_count` are both the flag `max-count`.
std::string flag_spelling(std::string_view field);

/// Replaces each string that the schema marks with "format": "path".
Result<> resolve_paths(const Json& schema, Json& input,
                       const std::function<Result<std::string>(const std::string&)>& resolve);

}  // namespace tenon::runtime
