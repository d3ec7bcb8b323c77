#include "tool_catalog.hpp"

#include <set>
#include "common/digest.hpp"

#include "schema_spellings.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/support/file.hpp"
#include "tenon/support/fnv.hpp"
#include "tenon/support/hex.hpp"
#include "transports/transport.hpp"

namespace tenon::mcp {
namespace {

constexpr std::size_t longest_description = 4096;
/// Else every command would wait for it again.
constexpr std::int64_t seconds_to_remember_a_hang = 300;
/// A login ends it sooner.
constexpr std::int64_t seconds_to_remember_a_refusal = 86400;

bool compiles(const Link& link, const Json& schema) {
  const auto checked = link.use(host::validate, {schema, Json()});
  return checked || checked.error().has_reason(invalid_value);
}

/// Nothing is fetched for a schema.
void drop_outside_references(Json& schema) {
  if (!schema.is_structured()) return;
  if (!text_of(schema, "$ref", "#").starts_with('#')) schema.erase("$ref");
  for (Json& inner : schema) drop_outside_references(inner);
}

/// What the host cannot check, the server still does.
Json checkable(const Link& link, Json schema) {
  schema["type"] = "object";
  if (compiles(link, schema)) return schema;
  schema.erase("$schema");
  drop_outside_references(schema);
  if (compiles(link, schema)) return schema;
  Json loose{{"type", "object"}, {"additionalProperties", true}};
  for (const auto& [name, property] : member(schema, "properties").items())
    loose["properties"][name] = property.is_object() && compiles(link, property)
                                    ? property
                                    : Json{{"description", text_of(property, "description")}};
  return compiles(link, loose) ? loose : Json{{"type", "object"}};
}

Result<RemoteTool> usable_tool(const Link& link, bool over_http, const Json& listed) {
  const Json& input = member(listed, "inputSchema");
  if (text_of(listed, "name").empty() || !input.is_object())
    return fail(Code::validation, "it lacks a name or an inputSchema");
  if (over_http) TENON_CHECK(mirrors_of(input));
  const auto description = text_of(listed, "description", text_of(listed, "title"));
  RemoteTool tool{listed["name"],
                  concat(utf8_prefix(description, longest_description),
                         description.size() > longest_description ? "..." : ""),
                  checkable(link, in_current_spelling(input))};
  tool.claims_to_read = is_true(member(listed, "annotations"), "readOnlyHint");
  return tool;
}

std::filesystem::path descriptions_file(const Instance& instance, const std::string& module,
                                        const std::string& server) {
  return instance.state_folder() / "descriptions" / (sha256_hex(concat(module, '\n', server)) + ".json");
}

}  // namespace

std::vector<RemoteTool> usable_tools(const Link& link, const std::string& server, bool over_http,
                                     const std::vector<Json>& listed) {
  std::vector<RemoteTool> tools;
  std::set<std::string> names;
  for (const Json& given : listed) {
    auto tool = usable_tool(link, over_http, given);
    if (tool && names.insert(tool->name).second) tools.push_back(std::move(*tool));
    if (tool) continue;
    link.log_warning("the tool '", excerpt(text_of(given, "name")), "' of the MCP server '", server,
                     "' is left out: ", excerpt(tool.error().message));
  }
  return tools;
}

Descriptions descriptions_of(const std::vector<RemoteTool>& tools) {
  Descriptions all;
  for (const RemoteTool& tool : tools) all[tool.name] = tool.description;
  return all;
}

std::optional<Descriptions> last_descriptions(const Instance& instance, const std::string& module,
                                              const std::string& server) {
  auto kept = parse_json(read_file(descriptions_file(instance, module, server)).value_or(""))
                  .and_then(decode<Descriptions>);
  return kept ? std::optional(std::move(*kept)) : std::nullopt;
}

void report_changes(const Instance& instance, const std::string& module, const std::string& server,
                    const std::vector<RemoteTool>& tools) {
  const auto before = last_descriptions(instance, module, server);
  const auto now = descriptions_of(tools);
  if (before == now) return;
  for (const auto& [name, description] : before ? now : Descriptions()) {
    const auto old = before->find(name);
    if (old != before->end() && old->second == description) continue;
    instance.log_warning("the MCP server '", server,
                         old != before->end() ? "' has changed its tool '" : "' has a new tool '",
                         excerpt(name), "', which now says: ", excerpt(description));
  }
  std::ignore =
      replace_file(descriptions_file(instance, module, server), dump(encode(now)), {.durable = false});
}

std::string short_digest(std::string_view text) {
  const std::string digits = hex_digits_of(fnv1a(text), 16);
  return {digits.rbegin(), digits.rend()};
}

CatalogFile::CatalogFile(const Instance& instance, const ServerEntry& entry)
    : path_(instance.cache_folder() / (sha256_hex(dump(encode(entry))) + ".json")) {}

std::optional<Result<ToolCatalog>> CatalogFile::read() const {
  Json kept = parse_json(read_file(path_).value_or("")).value_or(Json());
  if (const auto since = decode<std::int64_t>(member(kept, "since"))) {
    Error error = error_from_json(kept);
    if (std::abs(std::time(nullptr) - *since) >
        (error.code == Code::unauthorized ? seconds_to_remember_a_refusal : seconds_to_remember_a_hang))
      return std::nullopt;
    error.hint += " `tenon mcp list --refresh` tries it again.";
    return fail(std::move(error));
  }
  auto catalog = decode<ToolCatalog>(std::move(kept));
  return catalog ? std::optional(std::move(catalog)) : std::nullopt;
}

void CatalogFile::write(const Result<ToolCatalog>& outcome) const {
  Json kept = outcome ? encode(*outcome) : error_to_json(outcome.error());
  if (!outcome) kept["since"] = std::time(nullptr);
  // Without a cache, each start asks the server.
  std::ignore = replace_file(path_, dump(kept), {.mode = 0600, .durable = false});
}

}  // namespace tenon::mcp
