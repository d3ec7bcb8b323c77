#include "kernel/settings/settings.hpp"

#include "published_schemas.hpp"

namespace tenon::runtime {
namespace {

std::string path_in_files(const Module& module, std::string_view path) {
  const auto original = module.manifest().name;
  const bool own_key = path.substr(0, path.find('.')) == original;
  return own_key ? concat(module.name, path.substr(original.size())) : std::string(path);
}

std::vector<std::string_view> declared_paths(const Module& module) {
  const auto paths = module.manifest().setting_paths;
  return paths.empty() ? std::vector<std::string_view>() : split(paths, '\n');
}

/// Puts the section that was read at `from` into the view at `to`.
void place_section(SettingsView& view, Section section, std::string_view from, std::string_view to) {
  if (section.value.is_null()) return;
  Json* slot = &view.values;
  for (const auto key : split(to, '.')) {
    if (!slot->is_object()) *slot = Json::object();
    slot = &(*slot)[std::string(key)];
  }
  if (slot->is_object() && section.value.is_object()) {
    slot->update(section.value, true);
  } else {
    *slot = std::move(section.value);
  }
  const auto old_top = pointer_to(from);
  const auto new_top = pointer_to(to);
  for (auto& [pointer, source] : section.sources)
    view.sources[new_top + pointer.substr(old_top.size())] = std::move(source);
}

}  // namespace

Result<Settings> Settings::read(const Places& places, const std::optional<std::filesystem::path>& named) {
  return read_layers(places, named).and_then(from);
}

Result<> Settings::check_as_trusted(const Layer& layer, const Catalog& catalog) const {
  auto layers = layers_;
  layers.at(static_cast<std::size_t>(&layer - layers_.data())).trust = Trust::given;
  TENON_TRY(trusted, from(std::move(layers)));
  return trusted.check(catalog);
}

Result<Settings> Settings::from(std::vector<Layer> layers) {
  Settings settings;
  settings.layers_ = std::move(layers);
  TENON_TRY(published, parse_json(settings_schema_text));
  for (const auto& [path, rules] : member(published, "properties").items()) {
    TENON_TRY(section, merge_section(settings.layers_, {path, &rules}, settings.remarks_));
    place_section(settings.own_, std::move(section), path, path);
    settings.own_paths_.push_back(path);
  }
  return settings;
}

bool Settings::mention(std::string_view path) const {
  return std::ranges::any_of(layers_,
                             [&](const Layer& layer) { return !value_at(layer.values, path).is_null(); });
}

Result<> Settings::check(const Catalog& catalog) {
  if (layers_.empty()) return {};
  auto paths = own_paths_;
  for (const Module* module : catalog.by_name()) {
    bool mentioned = false;
    for (const auto path : declared_paths(*module)) {
      mentioned = mention(paths.emplace_back(path_in_files(*module, path))) || mentioned;
    }
    SettingsView ignored;
    if (mentioned && module->usable()) TENON_CHECK(add_module(ignored, *module, true, remarks_));
  }
  // A key that stands too high is most often one of a module's own.
  const auto home_of = [&](const std::string& key) {
    for (const Module* module : catalog.by_name()) {
      if (module->manifest().setting_paths.empty() || !module->document()) continue;
      for (const auto& [path, rules] : member(*module->document(), "settings").items()) {
        if (member(rules, "properties").contains(key)) return concat(path_in_files(*module, path), '.', key);
      }
    }
    return std::string();
  };
  TENON_CHECK(check_unclaimed(layers_, paths, home_of, remarks_));
  if (remarks_.strays.empty()) return {};
  const auto whole = shape(catalog);
  for (const Stray& stray : remarks_.strays) TENON_CHECK(whole.check(stray));
  return {};
}

SettingsShape Settings::shape(const Catalog& catalog) {
  SettingsShape whole;
  const Json published = Json::parse(settings_schema_text);
  for (const auto& [path, rules] : member(published, "properties").items()) whole.add(path, rules);
  for (const Module* module : catalog.by_name()) {
    if (module->manifest().setting_paths.empty()) continue;
    const Json schemas = module->settings_schemas().value_or(Json::object());
    for (const auto& [path, rules] : schemas.items()) whole.add(path_in_files(*module, path), rules);
  }
  return whole;
}

bool Settings::configures(const Module& module, std::string_view path) const {
  // Neither an untrusted file nor an outer one gives its values to the module.
  return std::ranges::any_of(layers_, [&](const Layer& layer) {
    return layer.trusted() && layer.scope != Scope::outer &&
           !value_at(layer.values, path_in_files(module, path)).is_null();
  });
}

Result<> Settings::add_module(SettingsView& view, const Module& module, bool as_in_files,
                              Remarks& remarks) const {
  if (module.manifest().setting_paths.empty()) return {};
  TENON_TRY(schemas, module.settings_schemas());
  for (const auto& [path, rules] : schemas.items()) {
    const auto written = path_in_files(module, path);
    TENON_TRY(section, merge_section(layers_, {written, &rules}, remarks));
    place_section(view, std::move(section), written, as_in_files ? written : path);
  }
  return {};
}

Result<SettingsView> Settings::of(const Module& module) const {
  SettingsView view;
  Remarks ignored;
  TENON_CHECK(add_module(view, module, false, ignored));
  return view;
}

void Settings::find_secrets(const Module& module, KnownSecrets& secrets) const {
  const auto is_set = [&](std::string_view path) { return mention(path_in_files(module, path)); };
  if (std::ranges::none_of(declared_paths(module), is_set)) return;
  const Json schemas = module.settings_schemas().value_or(Json::object());
  for (const auto& [path, rules] : schemas.items()) {
    for (const Layer& layer : layers_) {
      if (layer.trusted()) secrets.add_marked(value_at(layer.values, path_in_files(module, path)), rules);
    }
  }
}

SettingsView Settings::all(const Catalog& catalog) const {
  SettingsView view = own_;
  Remarks ignored;
  for (const Module* module : catalog.boot_order()) {
    // A module that lacks a required setting says so when it boots.
    if (module->usable()) std::ignore = add_module(view, *module, true, ignored);
  }
  return view;
}

std::vector<std::string> Settings::warnings() const {
  std::vector<std::string> warnings(remarks_.warnings.begin(), remarks_.warnings.end());
  for (const auto& [layer, paths] : remarks_.untrusted_paths) {
    warnings.push_back(
        concat(layer->file.native(),
               layer->trust == Trust::outdated ? " changed since it was trusted" : " is not trusted",
               ", so this does not apply: ", join(paths, ", "), ". Read it, then run `tenon trust`."));
  }
  for (const Layer& layer : layers_) {
    if (layer.is_broken)
      warnings.push_back(concat("left out of ", layer.file.native(), " is ", layer.left_out.front()));
  }
  return warnings;
}

}  // namespace tenon::runtime
