#include "protocol/catalog.hpp"

#include "common/prompt_texts.hpp"

namespace tenon::mcp {
namespace {

Contributed source_of(const Json& descriptor) {
  return {std::string(text_of(descriptor, "kind")), std::string(text_of(descriptor, "name")),
          std::string(text_of(descriptor, "module"))};
}

/// MCP takes only schemas of objects, and its older revisions no `true` or `false` for a property.
Json object_schema(Json schema) {
  schema["type"] = "object";
  if (!member(schema, "properties").is_object()) schema["properties"] = Json::object();
  for (Json& property : schema["properties"]) {
    if (property.is_boolean())
      property = property.get<bool>() ? Json::object() : Json{{"not", Json::object()}};
  }
  return schema;
}

void add_tool(Catalog& catalog, Json& descriptor) {
  ServedTool tool{source_of(descriptor), Json::object(), is_true(descriptor, "readOnly"),
                  enum_named<Output>(text_of(descriptor, "output")).value_or(Output::result)};
  std::string name = tool.name;
  if (tool.kind == "verb") std::ranges::replace_if(name, [](char it) { return it == ' ' || it == '-'; }, '_');
  if (catalog.tools.contains(name)) return;
  tool_search::Tool& searched = catalog.searched.emplace_back(tool_search::tool_of(descriptor));
  tool.listed["name"] = searched.name = name;
  tool.listed["description"] = searched.description;
  tool.listed["inputSchema"] = object_schema(searched.schema);
  // Nothing checks a verb's result against its schema.
  tool.is_checked = tool.kind == "tool" && text_of(descriptor["outputSchema"], "type") == "object";
  // A schema would oblige it to give structured content, beside which some clients drop a picture.
  if (tool.is_checked && !member(descriptor["outputSchema"], "properties").contains("image"))
    tool.listed["outputSchema"] = object_schema(std::move(descriptor["outputSchema"]));
  Json& hints = tool.listed["annotations"];
  hints["readOnlyHint"] = tool.read_only;
  hints["destructiveHint"] = !tool.read_only;
  hints["idempotentHint"] = tool.read_only || is_true(descriptor, "idempotent");
  catalog.tools.emplace(std::move(name), std::move(tool));
}

/// Of many tools it lists a few, and those in few words.
void choose_listed(Catalog& catalog, std::size_t most) {
  const auto shown =
      tool_search::choose(catalog.searched, {"read_file", "write_file", "edit_file", "shell"}, most);
  const bool lists_all = !has(shown, false);
  for (std::size_t i = 0; i < shown.size(); ++i) {
    if (!shown[i]) continue;
    Json& listed = catalog.tools.at(catalog.listed.emplace_back(catalog.searched[i].name)).listed;
    if (lists_all || !catalog.searched[i].built_in) continue;
    listed.erase("outputSchema");
    listed["inputSchema"] = tool_search::slimmed(std::move(listed["inputSchema"]));
  }
  std::ranges::sort(catalog.listed);
  if (lists_all) return;
  for (auto& it : tool_search::helpers_for(catalog.searched, shown)) {
    if (catalog.tools.contains(it.name)) continue;
    catalog.helpers.push_back({{"name", it.name},
                               {"description", it.description},
                               {"inputSchema", it.schema},
                               {"annotations", {{"readOnlyHint", it.name == tool_search::search_name}}}});
  }
}

Result<Catalog> read_catalog(const Link& link, const Rights& rights) {
  Catalog catalog;
  // Tools come first, so that one keeps its name against a verb.
  for (const std::string kind : {"tool", "verb", "prompt", "resource"}) {
    TENON_TRY(descriptors, link.use(host::contributions, {kind, true, ""}, rights.options));
    std::size_t& stamp = catalog.stamps[kind == "verb" ? "tools" : kind + 's'];
    for (Json& descriptor : descriptors) {
      stamp = (stamp * 31) + std::hash<Json>()(descriptor);
      Contributed source = source_of(descriptor);
      Result<> added;
      if (kind == prompt_kind) {
        added = decode<Prompt>(descriptor).map([&](Prompt it) {
          if (it.text) it.text = in_its_place(*it.text, descriptor);
          const auto name =
              catalog.prompts.contains(source.name) ? concat(source.module, ':', source.name) : source.name;
          catalog.prompts.emplace(name, ServedPrompt{source, std::move(it)});
        });
      } else if (kind == resource_kind) {
        added = decode<Resource>(descriptor).map([&](Resource it) {
          catalog.resources.push_back({source, std::move(it)});
        });
      } else if (is_true(descriptor, "handler") && !is_true(descriptor, "inShellOnly") &&
                 (kind == "tool" || !descriptor.contains("twin"))) {
        add_tool(catalog, descriptor);
      }
      if (!added) {
        link.log_debug("the ", kind, " '", source.name, "' of module '", source.module,
                       "' is left out: ", added.error().message);
      }
    }
  }
  TENON_TRY(pending, link.use(host::contributions, {std::string(host::demand_kind)}));
  catalog.has_more = !pending.empty();
  choose_listed(catalog, rights.most_tools);
  return catalog;
}

}  // namespace

Result<std::shared_ptr<const Catalog>> Catalogs::of(const Rights& rights) {
  // A module that fails as it boots, or loses its library, leaves the revision as it is.
  constexpr std::chrono::milliseconds lifetime{250};
  TENON_TRY(revision, link_.use(host::revision));
  const std::scoped_lock lock(mutex_);
  if (std::exchange(revision_, revision) != revision) by_view_.clear();
  auto& [expiry, kept] = by_view_[rights.view];
  if (kept && Clock::now() < expiry) return kept;
  TENON_TRY(fresh, read_catalog(link_, rights));
  expiry = Clock::now() + lifetime;
  return kept = std::make_shared<const Catalog>(std::move(fresh));
}

Result<std::shared_ptr<const Catalog>> Catalogs::demanding(const Rights& rights,
                                                           std::optional<std::string> name) {
  TENON_TRY(known, of(rights));
  if (!known->has_more || (name && (known->tools.contains(*name) || known->prompts.contains(*name))))
    return known;
  TENON_CHECK(link_.use(host::contributions, {"tool", false, std::move(name)}, rights.options));
  return of(rights);
}

}  // namespace tenon::mcp
