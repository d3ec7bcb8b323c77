#include "cli/builtin/grants.hpp"

#include "common/module_permissions.hpp"

namespace tenon::runtime {
namespace {

struct GrantSearch {
  const Layer& layer;
  const std::map<std::string, Source>& current;
  std::vector<Grant> found;

  void add(const std::string& pointer, const Json& value, bool is_new) {
    const auto path = schema::readable_path(pointer);
    found.push_back({layer.file, one_line(concat(path, ": ", dump(value))), is_new});
  }

  bool applies(const std::string& pointer) const {
    const auto source = current.find(pointer);
    return source != current.end() && source->second.layer == &layer;
  }

  void look_at(const Json& value, const Json& earlier, const Json& schema, const std::string& pointer) {
    const bool joined = value.is_array() && text_of(schema, "x-merge") == "add";
    if (is_rule(schema) && (joined || applies(pointer))) return;
    if (joined) {
      for (const Json& item : value) add(pointer, item, !earlier.is_array() || !has(earlier, item));
    } else if (value.is_object()) {
      for (const auto& [key, item] : value.items())
        look_at(item, member(earlier, key), member_schema(schema, key), pointer_below(pointer, key));
    } else {
      add(pointer, value, value != earlier);
    }
  }
};

}  // namespace

std::vector<Grant> grants_of(const Layer& layer, const SettingsShape& shape,
                             const std::map<std::string, Source>& current, const TrustStore& store) {
  if (layer.trusted()) return {};
  Json values = layer.values;
  // Of what applies without trust, only a module's values can mean more with it: the module is told.
  for (const char* key : {"$schema", "language"}) values.erase(key);
  GrantSearch search{layer, current};
  search.look_at(values, parsed_leniently(store.last_trusted(layer.file).value_or("")), shape.top(), "");
  return std::move(search.found);
}

std::vector<Grant> grants_of(const ModuleSnapshot& module, const TrustStore& store) {
  if (store.of(module.source, module.content) == Trust::given) return {};
  const auto earlier = store.last_trusted(module.source / "module.json");
  std::vector<Grant> grants{
      {module.source, earlier ? "load this module, whose files have changed" : "load this module"}};
  for (const auto& it :
       permissions_in(parsed_leniently(module.manifest), parsed_leniently(earlier.value_or(""))))
    grants.push_back({module.source, it.text, it.is_new});
  return grants;
}

}  // namespace tenon::runtime
