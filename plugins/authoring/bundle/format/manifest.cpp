#include "format/manifest.hpp"

#include "common/requirements.hpp"
#include "common/version.hpp"
#include "common/worker_rules.hpp"
#include "format/platform.hpp"
#include "tenon/contracts/host.hpp"

namespace tenon::bundle {
namespace {

std::vector<Requirement> requirements_under(const Json& document, std::string_view key) {
  std::vector<Requirement> requirements;
  for (const Json& item : member(document, key)) {
    if (!item.is_string()) continue;
    const auto [name, range] = split_requirement(item.get_ref<const std::string&>());
    requirements.push_back({std::string(name), std::string(range)});
  }
  return requirements;
}

Result<> check_rules(const Manifest& manifest) {
  if (manifest.name == "host")
    return fail(Code::validation, "that name is Tenon's own", "Rename the module.");
  if (manifest.document.contains("library") && !stays_inside(manifest.library)) {
    return fail(Code::validation, concat("its library '", one_line(manifest.library), "' leaves its folder"),
                "Keep the library beside module.json, and name it by a relative path.");
  }
  for (const char* key : {"requires", "optional"}) {
    for (const auto& [name, range] : requirements_under(manifest.document, key)) {
      if (range.empty() || in_range({}, range).has_value()) continue;
      return fail(Code::validation, concat("'", one_line(range), "' is no version range"),
                  concat("Write one such as ", one_line(name), "@^1.4."));
    }
  }
  if (awaits_description(manifest.document))
    return fail(Code::validation, "its script is not built", "Run `tenon module build`, and pack it again.");
  // The host would fail such a module, and a failed module's guards refuse all that they guard.
  TENON_CHECK(check_handlers(manifest.document));
  return check_kinds(manifest.document);
}

}  // namespace

Result<Manifest> Manifest::parse(std::string text, std::string_view origin) {
  TENON_TRY(json, parse_json(decode_text(std::move(text)), origin, {.comments = true}));
  auto file = text_of(json, "library");
  if (file.starts_with("./")) file.remove_prefix(2);
  return Manifest{std::string(text_of(json, "name")), std::string(text_of(json, "version")),
                  std::string(file), requirements_under(json, "requires"), std::move(json)};
}

Result<Manifest> Manifest::read(const fs::path& folder) {
  const auto file = folder / manifest_name;
  TENON_TRY(text, read_file(file));
  return parse(std::move(text), file.native());
}

Result<> check_manifest(const Call& call, const Manifest& manifest) {
  const auto file = call.instance().host_folder("prefix") / TENON_DATA_FOLDER / "schemas/module.schema.json";
  TENON_TRY(text, read_text(file));
  TENON_TRY(schema, parse_json(text, file.native()));
  auto checked = call.use(host::validate, {std::move(schema), manifest.document}).and_then([&] {
    return check_rules(manifest);
  });
  if (!checked && checked.error().code == Code::forbidden) checked.error().code = Code::validation;
  if (!checked)
    checked.error().message =
        concat("the manifest of '", one_line(manifest.name), "': ", checked.error().message);
  return checked;
}

Result<> check_build(const Build& build, const Manifest& manifest, std::string_view library_start) {
  const auto refuse = [&](const std::string& fault) {
    return fail(Code::validation, concat("module '", one_line(build.name), "': ", fault),
                "Build the module and pack it again.");
  };
  if (manifest.name != build.name || manifest.version != build.version) {
    return refuse(concat("its manifest says ", one_line(manifest.name), ' ', one_line(manifest.version),
                         ", but the bundle says ", build.name, ' ', build.version));
  }
  if (const auto script = text_of(manifest.document, "script");
      !script.empty() && build.find(fs::path(script).lexically_normal().native()) == nullptr)
    return refuse(concat("its script ", one_line(script), " is missing"));
  if (manifest.library.empty()) return {};
  if (build.find(manifest.library) == nullptr)
    return refuse(concat("its library ", manifest.library, " is missing"));
  const auto platform = platform_of(library_start);
  if (!platform) return refuse(concat(manifest.library, " is not a shared library for Linux"));
  if (*platform == build.platform) return {};
  return refuse(
      concat(manifest.library, " is for the wrong platform: ", *platform, ", not ", build.platform));
}

}  // namespace tenon::bundle
