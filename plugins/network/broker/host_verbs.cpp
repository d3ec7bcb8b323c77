// `web allow`, which lists a host in the user's own settings.
#include "common/json_editing.hpp"
#include "contributions.hpp"
#include "tenon/support/file.hpp"

namespace tenon::fetching {
namespace {

struct AllowInput {
  std::string host;
  static constexpr auto fields =
      tenon::fields(field("host", &AllowInput::host, "HOST, HOST:PORT or *.DOMAIN").positional().not_empty());
};

struct Allowed {
  std::string host;
  std::string file;
  static constexpr auto fields = tenon::fields(field("host", &Allowed::host), field("file", &Allowed::file));
};

/// By the setting's own schema, since one bad entry would stop every command.
Result<> check_entry(const std::string& entry, const Call& call) {
  TENON_TRY(text, read_text(call.instance().folder() / "module.json"));
  TENON_TRY(manifest, parse_json(text, "module.json"));
  const Json& schema =
      manifest.at(Json::json_pointer("/settings/permissions.network/properties/allow/items"));
  if (call.use(host::validate, {schema, entry})) return {};
  return fail(
      Code::validation, concat("'", printable(entry), "' is not HOST, HOST:PORT or *.DOMAIN"),
      "Leave out the scheme and the path, as in example.org. Write other letters than ASCII in punycode.");
}

Result<Allowed> allow_host(const AllowInput& input, Call& call) {
  Allowed allowed{lower_case(input.host), call.instance().host_folder("settings") / "tenon.json"};
  TENON_CHECK(check_entry(allowed.host, call));
  const auto stored = read_text(allowed.file);
  if (!stored && stored.error().code != Code::not_found) return fail(stored.error());
  std::string text = stored.value_or("");
  if (parse_json(text + "\n{}", "", {.comments = true})) text += text.empty() ? "{}\n" : "\n{}\n";
  TENON_TRY(values, parse_json(text, allowed.file, {.comments = true}));
  const std::vector<std::string> keys{"permissions", "network", "allow"};
  const Json* list = &values;
  for (const auto& key : keys) {
    list = list->is_object() || list->is_null() ? &member(*list, key) : nullptr;
    if (list == nullptr) break;
  }
  if (list == nullptr || (!list->is_null() && !list->is_array()))
    return fail(Code::validation, concat(allowed.file, ": permissions.network.allow must be a list"),
                "Correct that file.");
  if (has(*list, Json(allowed.host))) return allowed;
  json_editing::insert_item(text, keys, allowed.host);
  // The file may come to hold keys.
  TENON_CHECK(
      replace_file(allowed.file, text, {.mode = stored ? std::nullopt : std::optional<mode_t>(0600)}));
  return allowed;
}

}  // namespace

void add_allow_verb(Module& module) {
  module.verb("web allow", "Let agents reach a host unasked, from now on", allow_host)
      .needs_approval()
      .idempotent()
      .render([](const Allowed& it) {
        return concat(it.host, " is listed under permissions.network.allow in ", it.file, ".\n");
      });
}

}  // namespace tenon::fetching
