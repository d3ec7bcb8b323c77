#include "kernel/settings/section.hpp"

namespace tenon::runtime {
namespace {

/// `rules` is the key's member_schema(). A schema that only lists properties knows no others.
bool is_unknown_key(const Json& schema, const Json& rules) {
  for (const char* widening : {"patternProperties", "allOf", "anyOf", "oneOf", "$ref", "if"}) {
    if (schema.contains(widening)) return false;
  }
  return rules == Json(false) || (rules.is_null() && schema.contains("properties"));
}

std::string unknown_key_warning(const Layer& layer, const std::string& pointer,
                                const std::string& suggestion) {
  return concat(layer.place_of(pointer), ": unknown setting '", schema::readable_path(pointer),
                "' is ignored.", suggestion.empty() ? "" : concat(" Did you mean '", suggestion, "'?"));
}

class SectionMerge {
 public:
  SectionMerge(const Layer& layer, Section& section, Remarks& remarks)
      : layer_(layer), section_(section), remarks_(remarks) {}

  void merge(Json& into, const Json& value, const Json& schema, const std::string& pointer, bool allowed) {
    const Json& rule = member(schema, "x-untrusted");
    const bool outer = layer_.scope == Scope::outer;
    if (outer) {
      allowed = text_of(schema, "x-merge") == "add" &&
                (is_rule(schema) || (layer_.trusted() && is_true(schema, "x-inherited")));
    } else if (rule.is_boolean() && !layer_.trusted()) {
      allowed = rule.get<bool>();
    }
    if (value.is_object() && (allowed || schema.contains("properties"))) {
      return merge_members(into, value, schema, pointer, allowed);
    }
    if (!allowed && !tightens(rule, into.is_null() ? member(schema, "default") : into, value)) {
      if (!outer && value != into && value != Json::array())
        remarks_.untrusted_paths[&layer_].insert(schema::readable_path(pointer));
      return;
    }
    // Settings that an untrusted file may add to must not be its to remove.
    if (!value.is_array() || !into.is_array() || text_of(schema, "x-merge") != "add") {
      forget_below(pointer);
      into = value.is_array() ? Json::array() : value;
    }
    section_.sources[pointer] = {&layer_, pointer};
    for (std::size_t i = 0; value.is_array() && i < value.size(); ++i) {
      section_.sources[concat(pointer, '/', into.size())] = {&layer_, concat(pointer, '/', i)};
      into.push_back(value[i]);
    }
  }

 private:
  static bool tightens(const Json& order, const Json& from, const Json& to) {
    if (!order.is_array()) return false;
    const auto& values = order.get_ref<const Json::array_t&>();
    const auto old_place = std::ranges::find(values, from);
    const auto new_place = std::ranges::find(values, to);
    return new_place != values.end() &&
           (old_place == values.end() ? new_place + 1 == values.end() : new_place >= old_place);
  }

  void forget_below(const std::string& pointer) {
    // '0' follows '/' in ASCII.
    section_.sources.erase(section_.sources.lower_bound(pointer + '/'),
                           section_.sources.lower_bound(pointer + '0'));
  }

  void merge_members(Json& into, const Json& value, const Json& schema, const std::string& pointer,
                     bool allowed) {
    Json merged = into.is_object() ? std::move(into) : Json::object();
    for (const auto& [key, item] : value.items()) {
      const auto below = pointer_below(pointer, key);
      const Json& rules = member_schema(schema, key);
      if (is_unknown_key(schema, rules)) {
        std::vector<std::string_view> known;
        for (const auto& [name, ignored] : member(schema, "properties").items()) known.emplace_back(name);
        const auto close = nearest(key, known);
        remarks_.warnings.insert(unknown_key_warning(layer_, below, close));
        remarks_.strays.push_back(
            {&layer_, below, close.empty() ? "" : concat(schema::readable_path(pointer), '.', close)});
        continue;
      }
      merge(merged[key], item, rules, below, allowed);
      if (merged[key].is_null() && !section_.sources.contains(below)) merged.erase(key);
    }
    if (!allowed && merged.empty() && !section_.sources.contains(pointer)) return;
    section_.sources[pointer] = {&layer_, pointer};
    into = std::move(merged);
  }

  const Layer& layer_;
  Section& section_;
  Remarks& remarks_;
};

void fill_defaults(Json& value, const Json& schema, const std::string& pointer, Section& section) {
  if (value.is_null() && section.sources.contains(pointer)) return;
  if (value.is_null() && schema.contains("default")) {
    value = schema["default"];
    section.sources[pointer] = {};
  }
  if (!value.is_null() && !value.is_object()) return;
  for (const auto& [key, rules] : member(schema, "properties").items()) {
    // Defaults alone must not create an object that would then lack what it requires.
    if (!value.contains(key) && rules.contains("required") && !rules.contains("default")) continue;
    Json item = member(value, key);
    fill_defaults(item, rules, pointer_below(pointer, key), section);
    if (!item.is_null()) value[key] = std::move(item);
  }
}

Result<> check_section(const Section& section, const Claim& claim, const std::string& top) {
  if (!section.sources.contains(top) && !claim.schema->contains("required")) return {};
  TENON_TRY(compiled, schema::Schema::compile(*claim.schema));
  const bool unset = section.value.is_null() && !section.sources.contains(top);
  auto violations = compiled.check(unset ? Json::object() : section.value);
  if (violations.empty()) return {};
  auto& violation = violations.front();
  violation.path.insert(0, top);
  std::string around = violation.path;
  while (!around.empty() && !section.sources.contains(around)) around.erase(around.rfind('/'));
  const auto source = section.sources.find(around);
  if (source == section.sources.end() || source->second.layer == nullptr) {
    return fail(Code::validation, violation_at("settings", violation).message,
                concat("Set it in ", settings_file_name, '.'));
  }
  const auto& [layer, pointer] = source->second;
  return fail(violation_at(layer->place_of(pointer + violation.path.substr(around.size())), violation));
}

Result<> check_keys(const Layer& layer, const Json& values, const std::string& prefix,
                    const std::vector<std::string>& paths, const KeyFinder& home_of, Remarks& remarks) {
  std::set<std::string_view> known;
  for (const std::string_view path : paths) {
    if (path.starts_with(prefix)) known.insert(split(path.substr(prefix.size()), '.').front());
  }
  for (const auto& [key, value] : values.items()) {
    const auto path = prefix + key;
    const auto pointer = pointer_below(prefix.empty() ? "" : pointer_to(trim(prefix, ".")), key);
    if (!known.contains(key)) {
      // Other MCP clients have these at the top of their files.
      const auto close =
          key == "servers" && known.contains("mcpServers") ? "mcpServers" : nearest(key, known);
      const auto dot = key.find('.');
      const bool flattened = dot != std::string::npos && known.contains(std::string_view(key).substr(0, dot));
      remarks.strays.push_back({&layer, pointer, flattened ? path : close.empty() ? "" : prefix + close});
      remarks.warnings.insert(unknown_key_warning(
          layer, pointer,
          flattened       ? concat('"', key.substr(0, dot), R"(": {")", key.substr(dot + 1), "\": ...}")
          : close.empty() ? home_of(key)
                          : close));
    } else if (has(paths, path)) {
      continue;
    } else if (value.is_object()) {
      TENON_CHECK(check_keys(layer, value, path + '.', paths, home_of, remarks));
    } else {
      return fail(
          Code::validation,
          concat(layer.place_of(pointer), ": ", path, ": expected an object, got ", value.type_name()),
          "Correct that line.");
    }
  }
  return {};
}

}  // namespace

const Json& member_schema(const Json& schema, const std::string& key) {
  const Json& listed = member(member(schema, "properties"), key);
  return listed.is_null() ? member(schema, "additionalProperties") : listed;
}

bool is_rule(const Json& schema) {
  return member(schema, "x-untrusted").is_array() ||
         (is_true(schema, "x-untrusted") && text_of(schema, "x-merge") == "add");
}

std::string pointer_to(std::string_view dotted_path) {
  std::string pointer;
  for (const auto key : split(dotted_path, '.')) pointer = pointer_below(pointer, key);
  return pointer;
}

const Json& value_at(const Json& values, std::string_view dotted_path) {
  const Json* value = &values;
  for (const auto key : split(dotted_path, '.')) value = &member(*value, key);
  return *value;
}

Result<Section> merge_section(std::span<const Layer> layers, const Claim& claim, Remarks& remarks) {
  Section section;
  const auto top = pointer_to(claim.path);
  for (const Layer& layer : layers) {
    const Json& value = value_at(layer.values, claim.path);
    if (value.is_null()) continue;
    SectionMerge(layer, section, remarks).merge(section.value, value, *claim.schema, top, layer.trusted());
  }
  fill_defaults(section.value, *claim.schema, top, section);
  TENON_CHECK(check_section(section, claim, top));
  return section;
}

Result<> check_unclaimed(std::span<const Layer> layers, const std::vector<std::string>& paths,
                         const KeyFinder& home_of, Remarks& remarks) {
  for (const Layer& layer : layers) TENON_CHECK(check_keys(layer, layer.values, "", paths, home_of, remarks));
  return {};
}

}  // namespace tenon::runtime
