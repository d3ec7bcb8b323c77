#include "kernel/settings/shape.hpp"

namespace tenon::runtime {
namespace {

/// Whether `value` would restrict anything as that rule's.
bool restricts(const Json& value, const Json& rule) {
  const Json& order = member(rule, "x-untrusted");
  if (order.is_array()) return has(order, value) && value != order.front();
  return value.is_string() || (value.is_array() && !value.empty());
}

/// The dotted path of a rule that `value` would set at `path`, with slips in its keys corrected, or "".
std::string rule_within(const Json& value, const Json& schema, const std::string& path) {
  if (is_rule(schema)) return restricts(value, schema) ? path : "";
  if (!value.is_object()) return {};
  std::vector<std::string_view> known;
  for (const auto& [name, ignored] : member(schema, "properties").items()) known.emplace_back(name);
  for (const auto& [key, item] : value.items()) {
    const auto name = nearest(key, known);
    if (name.empty()) continue;
    if (auto found = rule_within(item, member_schema(schema, name), concat(path, '.', name)); !found.empty())
      return found;
  }
  return {};
}

/// The same for a key that belongs deeper than it stands, as "deny" does right below "permissions".
void rules_deeper(const Json& entry, const Json& schema, const std::string& path,
                  std::vector<std::string>& found) {
  for (const auto& [name, inner] : member(schema, "properties").items()) {
    const auto below = path.empty() ? name : concat(path, '.', name);
    if (!entry.contains(name)) {
      rules_deeper(entry, inner, below, found);
    } else if (auto rule = rule_within(entry[name], inner, below); !rule.empty()) {
      found.push_back(std::move(rule));
    }
  }
}

}  // namespace

void SettingsShape::add(std::string_view dotted_path, Json schema) {
  Json* slot = &top_;
  for (const auto key : split(dotted_path, '.')) {
    if (!slot->is_object()) *slot = Json::object();
    slot = &(*slot)["properties"][std::string(key)];
  }
  if (slot->is_object() && schema.is_object()) {
    slot->update(schema, true);
  } else {
    *slot = std::move(schema);
  }
}

Result<> SettingsShape::check(const Stray& stray) const {
  const Json::json_pointer pointer(stray.pointer);
  const Json& value = stray.layer->values.at(pointer);
  std::vector<std::string> rules;
  if (!stray.meant.empty()) {
    const Json* schema = &top_;
    for (const auto key : split(stray.meant, '.')) schema = &member_schema(*schema, std::string(key));
    if (auto rule = rule_within(value, *schema, stray.meant); !rule.empty()) rules.push_back(std::move(rule));
  } else {
    rules_deeper(Json::object({{pointer.back(), value}}), top_, "", rules);
  }
  if (rules.empty()) return {};
  const auto keys = split(rules.front(), '.');
  return fail(Code::validation,
              concat(stray.layer->place_of(stray.pointer), ": unknown setting '",
                     schema::readable_path(stray.pointer), "', so the rule in it would not hold"),
              concat("Did you mean '", join(rules, "' or '"), "'? Write it as {\"", join(keys, "\": {\""),
                     "\": ...", std::string(keys.size(), '}'), '.'));
}

}  // namespace tenon::runtime
