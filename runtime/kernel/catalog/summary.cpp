#include "kernel/catalog/summary.hpp"

#include <deque>

#include "common/names.hpp"
#include "common/script_sources.hpp"
#include "common/worker_rules.hpp"
#include "kernel/catalog/record.hpp"
#include "schema/synopsis.hpp"
#include "tenon/support/file.hpp"

namespace tenon::runtime {
namespace {

constexpr int default_priority = 100;

std::string as_lines(const Json& names) {
  std::vector<std::string_view> lines;
  for (const Json& name : items_of(names)) lines.push_back(name.get_ref<const std::string&>());
  return join(lines, "\n");
}

Json fixed_parts(const Json& document) {
  Json parts = Json::array({document.contains("library") || runs_programs(document)});
  for (const char* key : {"name", "requires", "optional", "settings", "permissions", "concurrent", "lazy"})
    parts.push_back(member(document, key));
  for (Json& descriptor : descriptors_in(document)) {
    if (text_of(descriptor, "kind") == "hook") parts.push_back(std::move(descriptor));
  }
  return parts;
}

/// Fills in all but the contributions. Texts that the document does not hold go to `texts`.
void summarise_module(const Json& document, Manifest& manifest, std::deque<std::string>& texts) {
  const Json& enabled = member(document, "enabled");
  std::vector<std::string_view> paths;
  for (const auto& [path, schema] : member(document, "settings").items()) paths.emplace_back(path);
  Json described(Json::value_t::object);
  described["contributions"] = items_of(member(member(document, "code"), "contributions"));

  manifest.description = text_of(document, "description");
  manifest.library = text_of(document, "library");
  manifest.consumes = texts.emplace_back(as_lines(member(document, "consumes")));
  manifest.dynamic = texts.emplace_back(as_lines(member(document, "dynamic")));
  manifest.setting_paths = texts.emplace_back(join(paths, "\n"));
  manifest.enabling_setting = text_of(enabled, "setting");
  const Json& variables = member(enabled, "environment");
  manifest.enabling_variables =
      variables.is_array() ? texts.emplace_back(as_lines(variables)) : text_of(enabled, "environment");
  manifest.enabling_kind = text_of(enabled, "kind");
  manifest.enabling_paths = texts.emplace_back(as_lines(member(enabled, "paths")));
  manifest.requirements = requirements_in(document);
  manifest.code_fingerprint = fingerprint(dump(described));
  manifest.fixed_fingerprint = fingerprint(dump(fixed_parts(document)));
  manifest.enabled = enabled != Json(false);
  manifest.in_every_profile = is_true(document, "inEveryProfile");
  manifest.concurrent = is_true(document, "concurrent");
  manifest.runs_programs = runs_programs(document);
  manifest.may_be_confined = check_kinds(document).has_value();
  manifest.lazy = is_true(document, "lazy");
  manifest.may_assert_identity = is_true(member(document, "permissions"), "assertIdentity");
}

}  // namespace

bool lists(std::string_view lines, std::string_view name) {
  return !lines.empty() && has(split(lines, '\n'), name);
}

std::uint64_t fingerprint(std::string_view text) {
  return std::hash<std::string_view>()(text);
}

Contribution summarise(const Json& descriptor, std::string& detail) {
  const auto audience = text_of(descriptor, "audience");
  Contribution summary{.kind = text_of(descriptor, "kind"),
                       .name = text_of(descriptor, "name"),
                       .summary = text_of(descriptor, "description"),
                       .text = text_of(descriptor, "prompt"),
                       .twin = text_of(descriptor, "twin"),
                       .lane = enum_named<Lane>(text_of(descriptor, "lane")).value_or(Lane::both),
                       .customer_facing = audience == "customer" || is_true(descriptor, "customerFacing"),
                       .handler = is_true(descriptor, "handler")};
  summary.audience =
      enum_named<Audience>(audience).value_or(summary.kind == "verb" ? Audience::staff : Audience::all);
  if (summary.kind == "verb") {
    detail = synopsis_of(descriptor);
  } else if (summary.kind == "hook") {
    detail = dump(descriptor);
  } else if (summary.kind == "roHint") {
    detail = text_of(descriptor, "path");
    summary.text = text_of(descriptor, "hint");
  } else if (summary.kind == "agentsMd") {
    summary.summary = text_of(descriptor, "title");
    summary.text = text_of(descriptor, "text");
  }
  const Json& priority = member(descriptor, "priority");
  summary.priority = priority.is_number_integer() ? priority.get<std::int32_t>() : default_priority;
  summary.detail = detail;
  return summary;
}

std::string record_manifest(const std::filesystem::path& folder, Result<Json>& whole) {
  const auto file = is_script_file(folder) ? folder : folder / "module.json";
  const auto text = manifest_text(folder);
  auto document = text.and_then([&](const auto& content) { return parse_manifest(content, file.native()); });
  if (auto checked = document ? check_manifest(*document) : Result<>(); !checked) {
    checked.error().message = concat(file.native(), ": ", checked.error().message);
    document = fail(checked.error());
  }
  const JsonSyntax lenient{.comments = true, .duplicate_keys = true};
  const Json readable = document ? *document : parse_json(text.value_or(""), "", lenient).value_or(Json());

  std::deque<std::string> texts;
  Manifest manifest{.name = text_of(readable, "name"), .version = text_of(readable, "version")};
  if (document) {
    summarise_module(readable, manifest, texts);
  } else {
    if (!is_plain_name(manifest.name))
      manifest.name = texts.emplace_back(file == folder ? folder.stem() : folder.filename());
    manifest.fault = document.error().message;
    manifest.fault_hint = document.error().hint;
  }
  auto descriptors = descriptors_in(readable);
  // Where a broken manifest speaks of hooks but does not say what they guard, they guard everything.
  const auto is_hook = [](const Json& it) { return text_of(it, "kind") == "hook"; };
  const bool may_guard = readable.is_object()
                             ? is_true(member(readable, "permissions"), "hooks") && !readable.contains("code")
                             : contains(text.value_or(""), "\"hooks\"");
  if (!document && may_guard && std::ranges::none_of(descriptors, is_hook))
    descriptors.push_back({{"kind", "hook"}, {"name", "(unreadable)"}, {"stage", "guard"}});
  // A broken module keeps its contributions, so that its guards refuse and its verbs can say why.
  for (const Json& descriptor : descriptors) {
    manifest.contributions.push_back(summarise(descriptor, texts.emplace_back()));
  }
  RecordWriter writer;
  writer(manifest);
  whole = std::move(document);
  return std::move(writer.bytes());
}

std::string record_parts(const Json& document) {
  std::vector<std::string> texts{sealed(dump(member(document, "settings")))};
  for (const Json& descriptor : descriptors_in(document)) texts.push_back(sealed(dump(descriptor)));
  RecordWriter writer;
  writer(texts);
  return std::move(writer.bytes());
}

std::optional<Json> recorded_part(std::string_view record, std::size_t number) {
  std::vector<std::string_view> texts;
  RecordReader reader(record);
  reader(texts);
  if (number >= texts.size()) return std::nullopt;
  auto part = parse_json(unsealed(texts[number]));
  return part ? std::optional<Json>(std::in_place, std::move(*part)) : std::nullopt;
}

}  // namespace tenon::runtime
