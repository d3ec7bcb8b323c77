// A compiled schema: a graph with one node for each subschema, and every reference resolved.
#pragma once

#include <cstddef>
#include <limits>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/formats.hpp"
#include "schema/keywords.hpp"
#include "schema/pattern.hpp"
#include "schema/value.hpp"

namespace tenon::schema {

struct Node;
using Nodes = std::vector<const Node*>;

/// A schema with a URI of its own, and those subschemas that have none.
struct Resource {
  std::string uri;
  std::map<std::string, const Node*, std::less<>> dynamic_anchors;
};

struct CountRange {
  std::size_t least = 0;
  std::size_t most = std::numeric_limits<std::size_t>::max();
};

struct NumberRule {
  enum class Kind { minimum, exclusive_minimum, maximum, exclusive_maximum, multiple_of };
  Kind kind;
  Json operand;
};

/// An `enum` or a `const`.
struct Choice {
  std::string_view keyword;
  Json::array_t values;
  std::vector<std::size_t> ascending;  ///< Positions in `values`, in the order of `compare`.
};

struct Property {
  std::string name;
  const Node* schema;
};

struct Node {
  const Resource* resource = nullptr;
  std::size_t number = 0;         ///< Its position in the program.
  Types types = any_type;         ///< Empty for the schema `false`.
  bool applies_in_place = false;  ///< Whether other schemas apply to the very same value.
  Vocabularies meta_schema = 0;   ///< Where set, the value has to be a schema with these keywords.
  std::vector<Choice> choices;
  std::vector<NumberRule> number_rules;

  CountRange length;
  std::optional<Pattern> pattern;
  std::optional<std::pair<const StringFormat*, Pattern>> format;

  CountRange item_count;
  bool unique_items = false;
  Nodes prefix_items;
  const Node* items = nullptr;  ///< For those after the prefix.
  const Node* contains = nullptr;
  CountRange contains_count{.least = 1};
  const Node* unevaluated_items = nullptr;

  CountRange property_count;
  std::vector<Property> properties;  ///< Sorted by name.
  std::vector<std::pair<Pattern, const Node*>> pattern_properties;
  const Node* additional_properties = nullptr;
  const Node* property_names = nullptr;
  const Node* unevaluated_properties = nullptr;
  std::vector<std::string> required;
  std::vector<std::pair<std::string, std::string>> dependent_required;  ///< The first needs the second.

  Nodes all_of;  ///< With the target of `$ref`.
  Nodes any_of;
  Nodes one_of;
  const Node* negated = nullptr;
  const Node* condition = nullptr;
  const Node* then = nullptr;
  const Node* otherwise = nullptr;
  std::vector<Property> dependent_schemas;
  std::optional<Property> dynamic_reference;  ///< The anchor, and the target where no scope offers one.

  /// The schemas that may apply to the same value as this one, apart from a dynamic reference's.
  Nodes in_place() const {
    Nodes nodes = all_of;
    nodes.insert(nodes.end(), any_of.begin(), any_of.end());
    nodes.insert(nodes.end(), one_of.begin(), one_of.end());
    if (negated != nullptr) nodes.push_back(negated);
    for (const Node* branch : {condition, then, otherwise}) {
      if (condition != nullptr && branch != nullptr) nodes.push_back(branch);
    }
    for (const Property& dependent : dependent_schemas) nodes.push_back(dependent.schema);
    return nodes;
  }
};

struct Program {
  std::list<Node> nodes;  ///< The first is the root.
  std::list<Resource> resources;
};

}  // namespace tenon::schema
