#include "kernel/catalog/manifest.hpp"

#include <set>

#include "common/names.hpp"
#include "common/requirements.hpp"
#include "common/version.hpp"
#include "common/worker_rules.hpp"
#include "published_schemas.hpp"
#include "schema/json_file.hpp"
#include "schema/schema.hpp"

namespace tenon::runtime {
namespace {

const schema::Schema& manifest_schema() {
  static const auto compiled = schema::Schema::compile(Json::parse(module_schema_text)).value();
  return compiled;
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

}  // namespace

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

std::vector<Requirement> requirements_in(const Json& document) {
  std::vector<Requirement> requirements;
  for (const bool optional : {false, true}) {
    for (const Json& item : items_of(member(document, optional ? "optional" : "requires"))) {
      const auto [name, range] = split_requirement(item.get_ref<const std::string&>());
      requirements.push_back({name, range, optional});
    }
  }
  return requirements;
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
  TENON_CHECK(check_handlers(document));
  if (awaits_description(document)) {
    return fail(
        Code::validation, "its script is not built",
        "Run `tenon module build` on it, and use the folder in dist. In .tenon/modules, run `tenon trust`.");
  }
  if (is_true(member(document, "permissions"), "hooks") && document.contains("library") &&
      !document.contains("code")) {
    return fail(Code::validation, "its manifest does not say what its library guards",
                "Use the module.json that the build writes, which has \"code\".");
  }
  return check_contributions(descriptors_in(document));
}

Result<> check_descriptors(const Json& descriptors) {
  const Json document{{"name", "module"}, {"version", "0.0.0"}, {"code", {{"contributions", descriptors}}}};
  if (const auto violations = manifest_schema().check(document); !violations.empty()) {
    return fail(schema::to_error(violations, "its descriptors"));
  }
  return check_contributions(items_of(descriptors));
}

Json descriptor_in(const Json& document, std::size_t place) {
  const auto& described = items_of(member(member(document, "code"), "contributions"));
  if (place < described.size()) return described[place];
  auto all = descriptors_in(document);
  return place < all.size() ? std::move(all[place]) : Json();
}

}  // namespace tenon::runtime
