// What has been added to Tenon: where each plugin and skill is from, what it may do, and what it has reached.

#include "common/mcp_settings.hpp"
#include "common/module_permissions.hpp"
#include "contributions.hpp"
#include "tenon/contracts/audit.hpp"
#include "tenon/contracts/skills.hpp"
#include "tenon/support/url.hpp"

namespace tenon::console {
namespace {

namespace fs = std::filesystem;

/// Any module that does not come with Tenon.
struct Plugin {
  Json module;
  std::optional<Json> bundle;
  std::vector<ModulePermission> permissions;
  std::vector<std::string> hosts;
  bool whole_network = false;
  std::map<std::string, std::vector<std::string>> secrets;
  std::vector<std::string> left_out;
  static constexpr auto fields = tenon::fields(
      field("module", &Plugin::module, "As `module info` gives it"),
      field("bundle", &Plugin::bundle, "As `bundle list` gives it"),
      field("permissions", &Plugin::permissions), field("hosts", &Plugin::hosts),
      field("wholeNetwork", &Plugin::whole_network),
      field("secrets", &Plugin::secrets, "Their names, each with the hosts that the manifest names for it"),
      field("leftOut", &Plugin::left_out, "What Tenon cannot use of another agent's plugin"));
};

struct Installed {
  std::vector<Plugin> plugins;
  std::vector<skills::Skill> skills;
  static constexpr auto fields =
      tenon::fields(field("plugins", &Installed::plugins), field("skills", &Installed::skills));
};

/// A module that is switched off has nothing to list.
template <class Item>
Result<std::vector<Item>> or_none(Result<std::vector<Item>> listed) {
  if (!listed && has(std::array{Code::not_found, Code::unavailable}, listed.error().code)) return {};
  return listed;
}

void add_host(Plugin& plugin, const std::string& host) {
  if (!has(plugin.hosts, host)) plugin.hosts.push_back(host);
}

/// A server's entry asks for a secret as ${NAME}, and a remote one has a host.
void add_server(Plugin& plugin, const Json& descriptor) {
  const Json entry = mcp::in_tenons_words(descriptor);
  std::ignore = mcp::with_variables(dump(entry), [&](const std::string& name) {
    if (!has(plugin_root_names, name) && !has(plugin_data_names, name) &&
        !has(std::array{"HOME", "PATH", "PWD", "USER", "LANG"}, name))
      plugin.secrets.try_emplace(name);
    return std::optional(name);
  });
  if (const auto address = url::parse(text_of(entry, "url"))) add_host(plugin, address->host);
}

Plugin plugin_of(Json module, const std::vector<Json>& bundles) {
  std::error_code ignored;
  const fs::path folder = fs::weakly_canonical(text_of(module, "folder"), ignored);
  // The module's state tells of a manifest that cannot be read.
  const Json manifest =
      read_text(folder / "module.json")
          .and_then([](const std::string& text) { return parse_json(text, "", {.comments = true}); })
          .value_or(Json::object());
  const Json& granted = member(manifest, "permissions");
  Plugin plugin{.module = std::move(module),
                .permissions = permissions_in(manifest),
                .hosts = member_as<std::vector<std::string>>(granted, "network"),
                .whole_network = is_true(granted, "network"),
                .secrets = secrets_in(granted),
                .left_out = member_as<std::vector<std::string>>(member(manifest, "imported"), "leftOut")};
  for (const auto& [name, hosts] : plugin.secrets) {
    for (const std::string& host : hosts) add_host(plugin, host);
  }
  for (const Json& descriptor : descriptors_in(manifest)) {
    if (text_of(descriptor, "kind") == mcp::server_kind) add_server(plugin, descriptor);
  }
  // Several bundles may have a module of this name. The store's folders are named by their hashes.
  const auto holder = std::ranges::find_if(
      bundles, [&](const Json& it) { return has(folder, fs::path(text_of(it, "sha256"))); });
  if (holder != bundles.end()) plugin.bundle = *holder;
  return plugin;
}

Result<Reply> list_installed(const server::Request& /*request*/, Call& call) {
  TENON_TRY(modules, call.call<std::vector<Json>>("verb", "module list", Json::object()));
  TENON_TRY(bundles, or_none(call.call<std::vector<Json>>("verb", "bundle list", Json::object())));
  // The skills in the user's home folder are for the user, who alone can make a link to the console.
  TENON_TRY(found,
            or_none(callers_session(call) ? call.instance().use(skills::list) : call.use(skills::list)));
  Installed installed{.skills = std::move(found)};
  const fs::path shipped = call.instance().folder().parent_path();
  for (const Json& row : modules) {
    TENON_TRY(module, call.call<Json>("verb", "module info", Json{{"name", member(row, "name")}}));
    if (fs::path(text_of(module, "folder")).parent_path() != shipped)
      installed.plugins.push_back(plugin_of(std::move(module), bundles));
  }
  return server::json_reply(encode(installed));
}

Result<Reply> list_connections(const server::Request& request, Call& call) {
  audit::CallQuery query;
  query.module = request.param("name");
  query.limit = 1000;
  TENON_TRY(found, call.use(audit::calls, query));
  std::erase_if(found.calls, [](const audit::Entry& it) { return it.kind != "connection"; });
  return server::json_reply(encode(found.calls));
}

}  // namespace

void add_installed_routes(Module& module) {
  server::route(module, "GET /console/installed",
                {.description = "The plugins and skills, with their sources and permissions",
                 .result_schema = schema_of<Installed>(Direction::output)},
                list_installed)
      .audience(Audience::staff);
  server::route(module, "GET /console/connections/{name}",
                {.description = "The connections among the latest audit entries of a module or an MCP server",
                 .result_schema = schema_of<std::vector<audit::Entry>>(Direction::output)},
                list_connections)
      .audience(Audience::staff);
}

}  // namespace tenon::console
