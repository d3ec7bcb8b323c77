#include "kernel/boot/setup.hpp"

#include "kernel/settings/project_modules.hpp"

namespace tenon::runtime {
namespace {

std::string first_difference(const Json& described, const Json& recorded) {
  const auto label = [](const Json& it) {
    return concat("the ", text_of(it, "kind"), " '", text_of(it, "name"), "'");
  };
  for (const Json& item : described) {
    if (has(recorded, item)) continue;
    const bool known =
        std::ranges::any_of(recorded, [&](const Json& other) { return label(other) == label(item); });
    return concat(label(item), known ? " differs in the library" : " is only in the library");
  }
  for (const Json& item : recorded) {
    if (!has(described, item)) return concat(label(item), " is not in the library");
  }
  return "the library lists its contributions in another order";
}

}  // namespace

Result<> check_fresh(const Result<Json>& document, const std::string& description) {
  TENON_TRY(parsed, parse_json(description, "its description"));
  TENON_CHECK(document);
  const Json& described = member(parsed, "contributions");
  const Json& recorded = member(member(*document, "code"), "contributions");
  if (described == recorded || (described.empty() && recorded.empty())) return {};
  return fail(Code::conflict, concat("its manifest is stale: ", first_difference(described, recorded)),
              "Rebuild the module, which writes its module.json again.");
}

Result<> Setups::check_trusted(const Module& module) const {
  if (module.provenance != Provenance::project) return {};
  return require_trust(trust_in(TrustStore(places_.state), module, true));
}

const std::string& Setups::common() const {
  std::call_once(made_, [this] {
    Json setup;
    setup["root"] = places_.root.native();
    setup["start"] = places_.start.native();
    Json& folders = setup["hostFolders"];
    folders["prefix"] = places_.prefix.native();
    folders["settings"] = places_.settings.native();
    folders["state"] = places_.state.native();
    folders["cache"] = places_.cache.native();
    folders["data"] = places_.data.native();
    for (const auto& folder : places_.module_folders) setup["moduleFolders"].push_back(folder.path.native());
    for (const Layer& layer : settings_.layers()) {
      if (layer.scope != Scope::foreign) setup["settingsFiles"].push_back(layer.file.native());
    }
    common_ = dump(setup);
    common_.pop_back();
  });
  return common_;
}

Result<std::string> Setups::of(const Module& module, std::string_view folder) const {
  std::string setup = common();
  const auto add = [&](const char* key, const Json& value) {
    setup += concat(",\"", key, "\":", dump(value));
  };
  add("name", module.name);
  add("folder", folder);
  if (!module.manifest().setting_paths.empty()) {
    TENON_TRY(view, settings_.of(module));
    Json sources(Json::value_t::object);
    for (const auto& [pointer, source] : view.sources) {
      if (source.layer == nullptr) continue;
      Json& entry = sources[join(split(std::string_view(pointer).substr(1), '/'), ".")];
      entry["origin"] = source.place();
      entry["trusted"] = source.layer->trusted();
    }
    add("settings", view.values);
    add("sources", sources);
  }
  return setup + '}';
}

}  // namespace tenon::runtime
