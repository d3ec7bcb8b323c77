#include "change/readiness.hpp"

#include "common/vetting.hpp"
#include "tenon/support/paths.hpp"

namespace tenon::bundle {

Result<> check_readiness(const Call& call, const Manifest& manifest, const Json& replaced) {
  // The first release noted none, and had only that level.
  const auto abi = decode<std::vector<std::uint32_t>>(member(member(manifest.document, "code"), "abi"))
                       .value_or(std::vector<std::uint32_t>{1, 0});
  if (abi.at(0) != TENON_ABI_MAJOR || abi.at(1) > TENON_ABI_LEVEL) {
    return fail(Code::unavailable,
                concat("module '", manifest.name, "' is built for ABI ", abi[0], '.', abi[1],
                       ", but this host has ABI ", TENON_ABI_MAJOR, '.', TENON_ABI_LEVEL),
                "Upgrade Tenon, or ask its author for a build for this one.");
  }
  const Json info = call.call("verb", "module info", Json{{"name", manifest.name}}).value_or(Json());
  const bool is_trusted =
      text_of(info, "runsIn") == "host" &&
      lies_in(text_of(info, "folder"), fs::weakly_canonical(bundles_folder(call.instance())).native());
  return builds::vet(call, manifest.document, replaced, {.module = manifest.name, .confined = !is_trusted});
}

Result<> prepare_scripts(const Call& call, const Store& store, const Bundles& bundles) {
  for (const Installed& bundle : bundles) {
    for (const InstalledModule& module : bundle.modules) {
      const fs::path folder = store.module_folder(bundle, module);
      TENON_TRY(manifest, Manifest::read(folder));
      if (!runs_programs(manifest.document)) continue;
      Request request{.kind = "service",
                      .name = std::string(builds::prepare.name),
                      .input = encode(builds::Scripted{folder, manifest.document})};
      request.on_event = [&](const Json& event, std::string_view bytes) { call.emit(event, bytes); };
      if (const auto ready = call.call(std::move(request)); !ready)
        return fail(ready.error().code, concat("module '", module.name, "': ", ready.error().message),
                    ready.error().hint);
    }
  }
  return {};
}

}  // namespace tenon::bundle
