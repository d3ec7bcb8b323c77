#include "schema/compiler.hpp"

#include <algorithm>
#include <numeric>

#include "schema/index.hpp"
#include "schema/uri.hpp"

namespace tenon::schema {
namespace {

std::size_t to_count(const Json& number) {
  return static_cast<std::size_t>(std::min(exact(number), static_cast<Exact>(CountRange{}.most)));
}

Choice make_choice(std::string_view keyword, Json::array_t values) {
  Choice choice{keyword, std::move(values)};
  choice.ascending.resize(choice.values.size());
  std::iota(choice.ascending.begin(), choice.ascending.end(), std::size_t{0});
  std::size_t work = 0;
  std::ranges::sort(choice.ascending, [&](std::size_t one, std::size_t other) {
    return compare(choice.values[one], choice.values[other], work) < 0;
  });
  return choice;
}

/// Fills one node from its keywords, whose form the index has checked.
class NodeCompiler {
 public:
  NodeCompiler(Index& index, Site site, bool checks_formats)
      : index_(index), site_(site), node_(*site.node), checks_formats_(checks_formats) {}

  Result<> compile() {
    const Json& schema = *site_.schema;
    if (schema.is_boolean()) {
      if (!schema.get<bool>()) node_.types = 0;
      return {};
    }
    const bool reference_alone = site_.vocabularies == draft7_keywords && schema.contains("$ref");
    for (const auto& [key, value] : schema.get_ref<const Json::object_t&>()) {
      const Keyword* keyword = find_keyword(key, site_.vocabularies);
      if (keyword == nullptr || (reference_alone && keyword->name != "$ref")) continue;
      TENON_CHECK(add_keyword(*keyword, value));
    }
    node_.applies_in_place = node_.dynamic_reference || !node_.in_place().empty();
    return {};
  }

 private:
  Result<> add_keyword(const Keyword& keyword, const Json& value) {
    const std::string_view name = keyword.name;
    if (name == "$ref" || name == "$dynamicRef") return add_reference(name, value);
    if (name == "pattern") {
      TENON_TRY(pattern, compile_pattern(value.get_ref<const std::string&>(), value));
      node_.pattern = std::move(pattern);
    } else if (name == "format") {
      const StringFormat* format = checks_formats_ ? checked_format(value.get<std::string>()) : nullptr;
      if (format == nullptr) return {};
      TENON_TRY(pattern, compile_pattern(concat("^(?:", join(format->parts, ""), ")$"), value));
      node_.format.emplace(format, std::move(pattern));
    } else if (name == "patternProperties") {
      for (const auto& [source, subschema] : value.get_ref<const Json::object_t&>()) {
        TENON_TRY(pattern, compile_pattern(source, subschema));
        node_.pattern_properties.emplace_back(std::move(pattern), index_.node_of(subschema));
      }
    } else if (keyword.shape == Shape::schema || (name == "items" && !value.is_array())) {
      add_subschema(name, index_.node_of(value));
    } else if (keyword.shape == Shape::schema_list || name == "items") {
      Nodes& list = name == "allOf"   ? node_.all_of
                    : name == "anyOf" ? node_.any_of
                    : name == "oneOf" ? node_.one_of
                                      : node_.prefix_items;
      for (const Json& subschema : value) list.push_back(index_.node_of(subschema));
    } else if (name == "properties" || name.starts_with("dependen")) {
      add_members(name == "properties" ? node_.properties : node_.dependent_schemas, value);
    } else if (keyword.shape == Shape::count) {
      CountRange& range = name.ends_with("Length")     ? node_.length
                          : name.ends_with("Items")    ? node_.item_count
                          : name.ends_with("Contains") ? node_.contains_count
                                                       : node_.property_count;
      (name.starts_with("min") ? range.least : range.most) = to_count(value);
    } else {
      add_assertion(name, value);
    }
    return {};
  }

  Result<> add_reference(std::string_view name, const Json& reference) {
    TENON_TRY(target, index_.follow(site_, reference));
    if (name == "$dynamicRef") {
      std::string anchor = resolve_uri("", reference.get_ref<const std::string&>()).fragment;
      if (target->resource->dynamic_anchors.contains(anchor)) {
        node_.dynamic_reference = Property{std::move(anchor), target};
        return {};
      }
    }
    node_.all_of.push_back(target);
    return {};
  }

  Result<Pattern> compile_pattern(const std::string& source, const Json& place) const {
    auto pattern = Pattern::compile(source);
    if (!pattern) return index_.refuse(place, pattern.error().message, pattern.error().hint);
    return pattern;
  }

  void add_subschema(std::string_view name, const Node* subschema) {
    if (name == "items") node_.items = subschema;
    if (name == "additionalItems" && member(*site_.schema, "items").is_array()) node_.items = subschema;
    if (name == "contains") node_.contains = subschema;
    if (name == "unevaluatedItems") node_.unevaluated_items = subschema;
    if (name == "additionalProperties") node_.additional_properties = subschema;
    if (name == "propertyNames") node_.property_names = subschema;
    if (name == "unevaluatedProperties") node_.unevaluated_properties = subschema;
    if (name == "not") node_.negated = subschema;
    if (name == "if") node_.condition = subschema;
    if (name == "then") node_.then = subschema;
    if (name == "else") node_.otherwise = subschema;
  }

  /// A member is a schema, or else the list of keys that its own key needs.
  void add_members(std::vector<Property>& schemas, const Json& members) {
    for (const auto& [key, value] : members.get_ref<const Json::object_t&>()) {
      if (value.is_array()) {
        for (const Json& needed : value)
          node_.dependent_required.emplace_back(key, needed.get<std::string>());
      } else {
        schemas.push_back({key, index_.node_of(value)});
      }
    }
  }

  void add_assertion(std::string_view name, const Json& value) {
    using Kind = NumberRule::Kind;
    if (name == "type") {
      node_.types = 0;
      // A lone name iterates as a list of one.
      for (const Json& type : value) node_.types |= type_named(type);
    }
    if (name == "required") value.get_to(node_.required);
    if (name == "uniqueItems") node_.unique_items = value.get<bool>();
    if (name == "enum") node_.choices.push_back(make_choice(name, value.get_ref<const Json::array_t&>()));
    if (name == "const") node_.choices.push_back(make_choice(name, Json::array_t(1, value)));
    if (name == "minimum") node_.number_rules.push_back({Kind::minimum, value});
    if (name == "exclusiveMinimum") node_.number_rules.push_back({Kind::exclusive_minimum, value});
    if (name == "maximum") node_.number_rules.push_back({Kind::maximum, value});
    if (name == "exclusiveMaximum") node_.number_rules.push_back({Kind::exclusive_maximum, value});
    if (name == "multipleOf") node_.number_rules.push_back({Kind::multiple_of, value});
  }

  Index& index_;
  Site site_;
  Node& node_;
  bool checks_formats_;
};

/// A node that applies itself to the same value, or null. The search keeps its own stack, since a chain
/// of references can be as long as the schema.
const Node* find_endless_node(const Program& program) {
  enum class Mark : char { unseen, open, closed };
  std::vector<Mark> marks(program.nodes.size());
  std::vector<std::pair<const Node*, Nodes>> trail;
  const auto open = [&](const Node* node) {
    if (!node->applies_in_place || marks[node->number] != Mark::unseen) return;
    marks[node->number] = Mark::open;
    trail.emplace_back(node, node->in_place());
  };
  for (const Node& start : program.nodes) {
    open(&start);
    while (!trail.empty()) {
      auto& [node, waiting] = trail.back();
      if (waiting.empty()) {
        marks[node->number] = Mark::closed;
        trail.pop_back();
        continue;
      }
      const Node* next = waiting.back();
      waiting.pop_back();
      if (marks[next->number] == Mark::open) return node;
      open(next);
    }
  }
  return nullptr;
}

}  // namespace

Result<> compile_program(const Json& schema, const Options& options, Program& program) {
  Index index(schema, options, program);
  TENON_CHECK(index.add_root());
  // NOLINTNEXTLINE(modernize-loop-convert): references add sites on the way
  for (std::size_t i = 0; i < index.sites().size(); ++i) {
    if (index.sites()[i].schema != nullptr)
      TENON_CHECK(NodeCompiler(index, index.sites()[i], options.checks_formats).compile());
  }
  if (const Node* endless = find_endless_node(program); endless != nullptr) {
    return index.refuse(*index.sites()[endless->number].schema,
                        "its references form a cycle that never moves on to a part of the value",
                        "Put the recursive '$ref' under a keyword such as 'properties' or 'items'.");
  }
  return {};
}

}  // namespace tenon::schema
