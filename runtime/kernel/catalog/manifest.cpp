#include "catalog/manifest.hpp"

#include <deque>
#include <set>

#include "catalog/record.hpp"
#include "command_line/synopsis.hpp"
#include "published_schemas.hpp"
#include "schema/schema.hpp"
#include "settings/json_file.hpp"
#include "tenon/internal/names.hpp"
#include "tenon/internal/version.hpp"
#include "tenon/internal/worker_rules.hpp"
#include "tenon/support/file.hpp"

namespace tenon::runtime {
namespace {

constexpr int default_fragment_priority = 100;

const schema::Schema& manifest_schema() {
  static const auto compiled = schema::Schema::compile(Json::parse(module_schema_text)).value();
  return compiled;
}

/// The items of an array; nothing for any other value, as a broken manifest may hold one.
const Json::array_t& items_of(const Json& value) {
  static const Json::array_t none;
  return value.is_array() ? value.get_ref<const Json::array_t&>() : none;
}

std::string as_lines(const Json& names) {
  std::vector<std::string_view> lines;
  for (const Json& name : items_of(names)) lines.push_back(name.get_ref<const std::string&>());
  return join(lines, "\n");
}

std::vector<Requirement> requirements_in(const Json& document) {
  std::vector<Requirement> requirements;
  for (const bool optional : {false, true}) {
    for (const Json& item : items_of(member(document, optional ? "optional" : "requires"))) {
      const std::string_view text = item.get_ref<const std::string&>();
      const auto at = text.find('@');
      requirements.push_back({trim(text.substr(0, at)),
                              at == std::string_view::npos ? "" : trim(text.substr(at + 1)), optional});
    }
  }
  return requirements;
}

bool is_plain_word(std::string_view word, std::string_view punctuation) {
  return !word.empty() && word.front() != '-' && std::ranges::all_of(word, [&](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || punctuation.find(letter) != std::string_view::npos;
  });
}

Result<> check_contribution_name(std::string_view kind, std::string_view name) {
  const auto refuse = [&](const char* hint) {
    return fail(Code::validation, concat("'", name, "' is no name for a ", kind), hint);
  };
  if (kind == "verb") {
    const auto words = split(name, ' ');
    if (!std::ranges::all_of(words, [](auto word) { return is_plain_word(word, "-_.:"); })) {
      return refuse("Use words of letters, digits, - and _, with one space between them.");
    }
    if (words.size() > 8) return refuse("Use at most 8 words.");
    if (words.front() == "help") return refuse("`tenon help` is taken. Rename the verb.");
  }
  if ((kind == "tool" || kind == "service") && (!is_plain_word(name, "-_.") || name.size() > 128)) {
    return refuse("Use at most 128 letters, digits, dots, - and _.");
  }
  return {};
}

Result<> check_contributions(const std::vector<Json>& descriptors) {
  std::set<std::pair<std::string_view, std::string_view>> handled;
  for (const Json& descriptor : descriptors) {
    const auto kind = text_of(descriptor, "kind");
    const auto name = text_of(descriptor, "name");
    TENON_CHECK(check_contribution_name(kind, name));
    const bool needs_handler = kind == "tool" || kind == "verb" || kind == "service" || kind == "hook";
    if (needs_handler && !is_true(descriptor, "handler")) {
      return fail(Code::validation, concat("the ", kind, " '", name, "' has no handler"),
                  "Declare it in the module's code, with \"handler\": true.");
    }
    if (is_true(descriptor, "handler") && !handled.emplace(kind, name).second) {
      return fail(Code::conflict, concat("it declares the ", kind, " '", name, "' twice"),
                  "Rename one of the two.");
    }
  }
  return {};
}

Json fixed_parts(const Json& document) {
  Json parts = Json::array({document.contains("library")});
  for (const char* key : {"name", "requires", "optional", "settings", "permissions", "concurrent"})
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
  manifest.enabling_variable = text_of(enabled, "environment");
  manifest.requirements = requirements_in(document);
  manifest.code_fingerprint = fingerprint(dump(described));
  manifest.fixed_fingerprint = fingerprint(dump(fixed_parts(document)));
  manifest.enabled = enabled != Json(false);
  manifest.in_every_profile = is_true(document, "inEveryProfile");
  manifest.concurrent = is_true(document, "concurrent");
  manifest.may_assert_identity = is_true(member(document, "permissions"), "assertIdentity");
}

}  // namespace

bool lists(std::string_view lines, std::string_view name) {
  return !lines.empty() && has(split(lines, '\n'), name);
}

std::uint64_t fingerprint(std::string_view text) {
  return std::hash<std::string_view>()(text);
}

Result<Json> parse_manifest(std::string_view text, std::string_view origin) {
  TENON_TRY(document, parse_json(text, origin, {.comments = true}));
  TENON_CHECK(check_json_file(manifest_schema(), document, text, origin));
  return std::move(document);
}

Result<> check_manifest(const Json& document) {
  const auto name = text_of(document, "name");
  if (!is_plain_name(name) || name == "host") {
    return fail(Code::validation, concat("'", name, "' is no name for a module"),
                "Use lower-case letters, digits, - and _, and start with a letter. 'host' is taken.");
  }
  if (!Version::parse(text_of(document, "version"))) {
    return fail(Code::validation, concat("'", text_of(document, "version"), "' is no version"),
                "Write three numbers, such as 1.2.0.");
  }
  for (const auto& requirement : requirements_in(document)) {
    if (requirement.range.empty() || in_range({}, requirement.range).has_value()) continue;
    return fail(Code::validation, concat("'", requirement.range, "' is no version range"),
                concat("Write one such as ", requirement.name, "@^1.4 or ", requirement.name, "@>=1.2 <3."));
  }
  for (const auto& [path, section] : member(document, "settings").items()) {
    if (const auto compiled = schema::Schema::compile(section); !compiled) {
      return fail(Code::validation,
                  concat("the schema of the setting ", path, ": ", compiled.error().message),
                  compiled.error().hint);
    }
  }
  TENON_CHECK(check_permitted_paths(document));
  const auto descriptors = descriptors_in(document);
  for (const Json& descriptor : descriptors) {
    if (is_true(descriptor, "handler") && !document.contains("library")) {
      return fail(Code::validation, "it has handlers but no library", "Rebuild the module.");
    }
    if (text_of(descriptor, "kind") == "hook" && !is_true(member(document, "permissions"), "hooks")) {
      return fail(Code::forbidden, concat("its hook '", text_of(descriptor, "name"), "' needs a permission"),
                  R"(Add "permissions": {"hooks": true} to its manifest.)");
    }
  }
  if (is_true(member(document, "permissions"), "hooks") && document.contains("library") &&
      !document.contains("code")) {
    return fail(Code::validation, "its manifest does not say what its library guards",
                "Use the module.json that the build writes, which has \"code\".");
  }
  return check_contributions(descriptors);
}

bool has_foreign_kind(const Manifest& manifest) {
  return !manifest.dynamic.empty() || std::ranges::any_of(manifest.contributions, [](const auto& it) {
    return !has(host_kinds, it.kind);
  });
}

Result<> check_descriptors(const Json& descriptors) {
  const Json document{{"name", "module"}, {"version", "0.0.0"}, {"code", {{"contributions", descriptors}}}};
  if (const auto violations = manifest_schema().check(document); !violations.empty()) {
    return fail(schema::to_error(violations, "its descriptors"));
  }
  return check_contributions(items_of(descriptors));
}

std::vector<Json> descriptors_in(const Json& document) {
  std::vector<Json> descriptors = items_of(member(member(document, "code"), "contributions"));
  const auto add_agent_data = [&](const char* key, const char* kind, const char* naming) {
    for (Json descriptor : items_of(member(member(document, "agent"), key))) {
      if (!descriptor.is_object()) continue;
      descriptor["name"] = std::string(text_of(descriptor, naming));
      descriptor["kind"] = kind;
      descriptors.push_back(std::move(descriptor));
    }
  };
  add_agent_data("agentsMd", "agentsMd", "title");
  add_agent_data("roHints", "roHint", "path");
  for (const Json& descriptor : items_of(member(document, "contributions")))
    descriptors.push_back(descriptor);
  return descriptors;
}

Json descriptor_in(const Json& document, std::size_t place) {
  const auto& described = items_of(member(member(document, "code"), "contributions"));
  if (place < described.size()) return described[place];
  auto all = descriptors_in(document);
  return place < all.size() ? std::move(all[place]) : Json();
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
    summary.priority =
        decode<std::int32_t>(member(descriptor, "priority")).value_or(default_fragment_priority);
  }
  summary.detail = detail;
  return summary;
}

std::string record_manifest(const std::filesystem::path& folder, Result<Json>& whole) {
  const auto file = folder / "module.json";
  const auto text = read_text(file);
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
    if (!is_plain_name(manifest.name)) manifest.name = texts.emplace_back(folder.filename());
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
