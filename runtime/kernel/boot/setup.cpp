#include "boot/setup.hpp"

#include "host/core.hpp"
#include "settings/project_modules.hpp"
#include "worker/permissions.hpp"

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

/// A link that has taken a path's place since would lead a new worker elsewhere.
Result<> check_unmoved(const Permissions& permissions) {
  for (const auto& path : permissions.read) {
    if (without_links(path) == path) continue;
    return fail(Code::forbidden, concat(path, ", which it may reach, has become a link"), "Remove the link.");
  }
  return {};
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

Result<> check_trusted(const Core& core, const Module& module) {
  if (module.provenance != Provenance::project) return {};
  const Trust trust = trust_in_folder(TrustStore(core.places.state), module.folder());
  return trust == Trust::given ? Result<>() : fail(untrusted_module(trust));
}

Result<std::string> setup_of(const Core& core, const Module& module, std::string_view folder) {
  std::string setup = core.common_setup();
  const auto add = [&](const char* key, const Json& value) {
    setup += concat(",\"", key, "\":", dump(value));
  };
  add("name", module.name);
  add("folder", folder);
  if (!module.manifest().setting_paths.empty()) {
    TENON_TRY(view, core.settings.of(module));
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

Result<Proxy::Recipe> recipe_for(Core& core, const Module& module, const Installed& build,
                                 const Result<Json>& document) {
  TENON_CHECK(document);
  TENON_TRY(permissions, core.booter.permissions_of(module));
  const auto may_start = [&core, &module, held = permissions] {
    return check_trusted(core, module).and_then([&] { return check_unmoved(*held); });
  };
  TENON_CHECK(check_unmoved(*permissions));
  WorkerNeeds needs{module.name, build.folder(), *document, *permissions,
                    member(core.settings.own().values, "modules")};
  for (const Layer& layer : core.settings.layers()) needs.settings_files.push_back(layer.file);
  TENON_TRY(plan, plan_worker(needs, core.places, core.environment));
  if (plan.gated) {
    TENON_TRY(gate, core.dispatcher.enforcer_of(host::worker_gate_kind).map_error([](Error error) {
      error.message = concat("the path rules cannot be applied to it: ", error.message);
      return error;
    }));
    plan.open_gate = [&core, entry = gate](const host::GatedWorker& worker) {
      return core.dispatcher.call_enforcer(*entry, nullptr, encode(worker)).map([](const Json& /*none*/) {});
    };
  }
  TENON_TRY(setup, setup_of(core, module, plan.folder));
  const auto may_create = [&manifest = build.manifest, &document](const std::string& description) {
    return fingerprint(description) == manifest.code_fingerprint ? Result<>()
                                                                 : check_fresh(document, description);
  };
  return Proxy::Recipe{std::move(plan), std::move(setup), may_start, may_create};
}

}  // namespace tenon::runtime
