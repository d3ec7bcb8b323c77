#include "kernel/settings/selection.hpp"

#include "common/environment.hpp"
#include "kernel/settings/project_modules.hpp"
#include "published_schemas.hpp"
#include "tenon/support/file.hpp"

namespace tenon::runtime {
namespace {

Result<std::filesystem::path> find_profile(const Places& places, const std::string& name) {
  if (name.ends_with(".json")) return places.start / name;
  std::set<std::string> known;
  for (const auto& folder : {places.settings / "profiles", places.prefix / TENON_DATA_FOLDER / "profiles"}) {
    std::error_code fault;
    for (std::filesystem::directory_iterator it(folder, fault), end; !fault && it != end;
         it.increment(fault)) {
      if (it->path().extension() != ".json") continue;
      if (it->path().stem() == name) return it->path();
      known.insert(it->path().stem());
    }
  }
  return fail(Code::validation, concat("no profile is named '", name, "'"),
              did_you_mean(name, known, concat("The profiles are: ", join(known, ", "), '.')));
}

Result<> add_profile(Selection& selection, const Places& places) {
  TENON_TRY(file, find_profile(places, selection.profile));
  const auto text = read_text(file);
  if (!text) return fail(Code::validation, text.error().message, text.error().hint);
  TENON_TRY(profile, parse_json(*text, file.native(), {.comments = true}));
  TENON_TRY(rules, schema::Schema::compile(Json::parse(profile_schema_text)));
  TENON_CHECK(check_json_file(rules, profile, *text, file.native()));
  for (const Json& name : profile["modules"]) selection.enabled.emplace(name, file);
  selection.stand_in = text_of(profile, "standIn");
  return {};
}

}  // namespace

std::map<std::string, std::string> instances_in(const Settings& settings) {
  return member_as<std::map<std::string, std::string>>(member(settings.own().values, "modules"), "instances");
}

Result<Selection> read_selection(const Settings& settings, const Places& places, const Catalog& catalog,
                                 const Environment& environment, std::string profile) {
  const SettingsView& own = settings.own();
  Selection selection{.profile = std::move(profile)};
  const auto add_setting = [&](auto& names, std::string_view key) {
    const Json& listed = member(member(own.values, "modules"), key);
    for (std::size_t i = 0; i < listed.size(); ++i) {
      const auto& source = own.sources.at(concat("/modules/", key, '/', i));
      names.emplace(listed[i], concat("modules.", key, " (", source.place(), ')'));
    }
  };
  const auto add_variable = [&](auto& names, auto& opposite, const char* variable) {
    const auto listed = environment(variable);
    for (const auto word : split(listed, ',')) {
      const std::string name(trim(word));
      if (name.empty()) continue;
      names.insert_or_assign(name, variable);
      opposite.erase(name);
    }
  };
  add_setting(selection.enabled, "enabled");
  add_setting(selection.disabled, "disabled");
  add_setting(selection.workers, "workers");
  add_setting(selection.in_process, "inProcess");
  add_variable(selection.workers, selection.in_process, "TENON_MODULES_WORKERS");
  add_variable(selection.enabled, selection.disabled, "TENON_MODULES_ENABLED");
  add_variable(selection.disabled, selection.enabled, "TENON_MODULES_DISABLED");

  if (selection.profile.empty()) selection.profile = environment("TENON_PROFILE");
  if (selection.profile.empty()) selection.profile = text_of(member(own.values, "modules"), "profile");
  if (!selection.profile.empty()) TENON_CHECK(add_profile(selection, places));

  selection.is_configured = [&settings, &places, &environment, &catalog](const Module& module) {
    const auto& manifest = module.manifest();
    const auto exists = [&](std::string_view path) {
      return !path.empty() && is_present(places.root / with_home(path, places.home));
    };
    const auto is_set = [&](std::string_view name) {
      return !name.empty() && !environment(std::string(name).c_str()).empty();
    };
    const auto contributes = [&](const Module* other) {
      return other->provenance != Provenance::shipped &&
             (lists(other->manifest().dynamic, manifest.enabling_kind) ||
              std::ranges::count(other->manifest().contributions, manifest.enabling_kind,
                                 &Contribution::kind) > 0);
    };
    return (!manifest.enabling_kind.empty() && std::ranges::any_of(catalog.by_name(), contributes)) ||
           std::ranges::any_of(split(manifest.enabling_paths, '\n'), exists) ||
           (!manifest.enabling_setting.empty() && settings.configures(module, manifest.enabling_setting)) ||
           std::ranges::any_of(split(manifest.enabling_variables, '\n'), is_set);
  };
  selection.check_trust = [&places](const Module& module) {
    return require_trust(trust_in(TrustStore(places.state), module, false));
  };
  return selection;
}

}  // namespace tenon::runtime
