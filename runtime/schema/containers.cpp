// The evaluator's keywords for arrays and objects.
#include <algorithm>

#include "schema/evaluator.hpp"

namespace tenon::schema {

bool Evaluator::check_array(const Node& node, const Json::array_t& items, Seen* seen) {
  bool valid = true;
  CountRange range = node.item_count;
  const std::size_t prefix = node.prefix_items.size();
  const bool closed = node.items != nullptr && node.items->types == 0;
  const bool prefix_bounds = closed && prefix < range.most;
  if (prefix_bounds) range.most = prefix;
  const CountWords words{"minItems", prefix_bounds ? "items" : "maxItems", "item"};
  if (settles(check_count(words, range, items.size()), valid)) return false;

  const std::size_t covered =
      node.items != nullptr && !closed ? items.size() : std::min(prefix, items.size());
  for (std::size_t i = 0; i < covered; ++i) {
    const Node& rule = i < prefix ? *node.prefix_items[i] : *node.items;
    if (settles(below(i, [&] { return evaluate(rule, items[i], nullptr); }), valid)) return false;
    if (seen != nullptr) (*seen)[i] = true;
  }
  if (node.contains != nullptr && settles(check_contains(node, items, seen), valid)) return false;
  const auto repeat = node.unique_items ? find_repeat(items, work_) : std::nullopt;
  if (!repeat) return valid;
  return reject([&] {
    return Finding{
        "uniqueItems", "distinct items",
        concat(excerpt(items[repeat->first]), " at both ", repeat->first, " and ", repeat->second)};
  });
}

bool Evaluator::check_contains(const Node& node, const Json::array_t& items, Seen* seen) {
  const CountRange range = node.contains_count;
  const bool needs_all = seen != nullptr || range.most < items.size();
  std::size_t count = 0;
  for (std::size_t i = 0; i < items.size() && (needs_all || count < range.least) && !given_up_; ++i) {
    if (!below(i, [&] { return probe(*node.contains, items[i], nullptr); })) continue;
    ++count;
    if (seen != nullptr) (*seen)[i] = true;
  }
  return check_count({range.least == 1 ? "contains" : "minContains", "maxContains", "matching item"}, range,
                     count);
}

bool Evaluator::check_object(const Node& node, const Json& object, Seen* seen) {
  const auto& members = object.get_ref<const Json::object_t&>();
  bool valid = true;
  if (!node.properties.empty() || !node.pattern_properties.empty() || node.additional_properties != nullptr ||
      node.property_names != nullptr) {
    std::size_t position = 0;
    for (const auto& entry : members) {
      ++work_;
      bool known = false;
      const auto check = [&] { return check_member(node, object, entry.first, entry.second, known); };
      if (settles(below(entry.first, check), valid)) return false;
      if (known && seen != nullptr) (*seen)[position] = true;
      ++position;
    }
  }
  if (settles(check_required(node, members), valid)) return false;
  return check_count({"minProperties", "maxProperties", "key"}, node.property_count, members.size()) && valid;
}

bool Evaluator::check_member(const Node& node, const Json& object, const std::string& key, const Json& value,
                             bool& known) {
  bool valid = true;
  if (node.property_names != nullptr && settles(check_key(*node.property_names, key), valid)) return false;
  const auto property = std::ranges::partition_point(
      node.properties, [&](const Property& candidate) { return candidate.name.compare(key) < 0; });
  known = property != node.properties.end() && property->name == key;
  if (known && settles(evaluate(*property->schema, value, nullptr), valid)) return false;
  for (const auto& [pattern, rule] : node.pattern_properties) {
    if (!search(pattern, key)) continue;
    known = true;
    if (settles(evaluate(*rule, value, nullptr), valid)) return false;
  }
  if (known || node.additional_properties == nullptr) return valid;
  known = true;
  return check_other_member("additionalProperties", node, *node.additional_properties, object, key, value) &&
         valid;
}

bool Evaluator::check_other_member(std::string_view keyword, const Node& node, const Node& rule,
                                   const Json& object, const std::string& key, const Json& value) {
  if (rule.types != 0) return evaluate(rule, value, nullptr);
  return reject([&] { return unknown_key(keyword, node, object, key, work_); });
}

bool Evaluator::check_key(const Node& rule, const std::string& key) {
  if (key_.is_null()) key_ = "";
  key_.get_ref<std::string&>() = key;
  work_ += key.size() / bytes_per_step;
  return probe(rule, key_, nullptr) || reject([&] {
           const Findings findings = findings_of(rule, key_);
           Finding finding{"propertyNames", "is not an allowed key"};
           if (!findings.empty() && !findings[0].got.empty()) {
             finding.wanted += ": " + findings[0].message();
             finding.suggestion = findings[0].suggestion;
           }
           return finding;
         });
}

bool Evaluator::check_required(const Node& node, const Json::object_t& members) {
  work_ += node.required.size() + node.dependent_required.size();
  bool valid = true;
  for (const std::string& key : node.required) {
    if (members.contains(key)) continue;
    const auto missing = [] { return Finding{"required", "is required"}; };
    if (settles(below(key, [&] { return reject(missing); }), valid)) return false;
  }
  for (const auto& rule : node.dependent_required) {
    if (!members.contains(rule.first) || members.contains(rule.second)) continue;
    const auto missing = [&] {
      return Finding{"dependentRequired", "is required along with " + quote(rule.first)};
    };
    if (settles(below(rule.second, [&] { return reject(missing); }), valid)) return false;
  }
  return valid;
}

bool Evaluator::check_unevaluated(const Node& node, const Json& value, Seen* outer_seen) {
  Seen seen(value.size());
  work_ += value.size();
  bool valid = true;
  if (settles(check_keywords(node, value, &seen), valid)) return false;
  if ((types_of(value) & node.types) == 0) return false;
  std::size_t position = 0;
  for (auto item = value.begin(); item != value.end(); ++item, ++position) {
    if (seen[position]) continue;
    const auto check_as_item = [&] { return evaluate(*node.unevaluated_items, *item, nullptr); };
    const auto check_as_member = [&] {
      return check_other_member("unevaluatedProperties", node, *node.unevaluated_properties, value,
                                item.key(), *item);
    };
    if (settles(value.is_array() ? below(position, check_as_item) : below(item.key(), check_as_member),
                valid)) {
      return false;
    }
  }
  if (outer_seen != nullptr) outer_seen->assign(value.size(), true);
  return valid;
}

}  // namespace tenon::schema
