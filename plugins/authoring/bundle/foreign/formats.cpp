// One reader for each format.
#include "common/mcp_spellings.hpp"
#include "common/skill_files.hpp"
#include "foreign/plugin.hpp"
#include "format/index.hpp"

namespace tenon::bundle {
namespace {

/// A manifest names a path, or several.
std::vector<std::string> paths_in(const Json& given) {
  if (given.is_string()) return {given.get<std::string>()};
  std::vector<std::string> paths;
  for (const Json& item : items_of(given)) std::ranges::move(paths_in(item), std::back_inserter(paths));
  return paths;
}

/// agent-plugins.org, 1.0.0.
Result<> read_agent_plugin(Plugin& plugin, const Json& manifest) {
  if (!contains(text_of(manifest, "$schema"), "/1.")) {
    return fail(Code::unavailable,
                concat("its plugin.json follows ", one_line(text_of(manifest, "$schema")),
                       ", and Tenon knows Agent Plugins 1"),
                "Upgrade Tenon.");
  }
  if (text_of(manifest, "name").empty())
    return fail(Code::validation, "its plugin.json has no name", "Report this to its author.");
  plugin.add_skills("skills", 1);
  const auto servers = plugin.json("mcp.json");
  if (!servers) plugin.leave_out(servers.error().message);
  Json listed = mcp::servers_in(servers.value_or(Json()), false);
  for (Json& entry : listed) entry.emplace("cwd", ".");
  plugin.add_servers({{"mcpServers", std::move(listed)}});
  // The format has none of these, but its authors bring them along. Hooks differ from client to client.
  plugin.add_commands("commands");
  plugin.add_agents("agents");
  if (plugin.holds("hooks")) plugin.leave_out("the folder hooks, which is no part of this format");
  return {};
}

/// Codex's differs only in its manifest's place, and in its connectors.
Result<> read_claude_plugin(Plugin& plugin, const Json& manifest) {
  // A marketplace may cut several plugins from one folder, each with its own list.
  const bool lists_skills = is_true(manifest, "listsItsSkills");
  for (const char* usual : {"skills", "."}) {
    if (!lists_skills && (usual[0] != '.' || skills::is_skill(plugin.folder()))) plugin.add_skills(usual);
  }
  for (const std::string& path : paths_in(member(manifest, "skills"))) {
    plugin.holds(path) ? plugin.add_skills(path)
    : plugin.holds("skills/" + path)
        ? plugin.add_skills("skills/" + path)
        : plugin.leave_out(concat("the skills in ", path, ", which is not in the plugin"));
  }
  for (const std::string& path : paths_in(Json::array({"commands", member(manifest, "commands")})))
    plugin.add_commands(path);
  for (const std::string& path : paths_in(Json::array({"agents", member(manifest, "agents")})))
    plugin.add_agents(path);
  plugin.add_servers(Json::array({member(manifest, "mcpServers"), ".mcp.json"}),
                     member(manifest, "userConfig"));
  plugin.add_hooks(Json::array({member(manifest, "hooks"), "hooks/hooks.json", "hooks.json"}));
  const Json connectors = plugin.json(text_of(manifest, "apps", ".app.json")).value_or(Json());
  for (const auto& [name, connector] : member(connectors, "apps").items())
    plugin.leave_out(concat("the connector '", name, "', which only its vendor hosts"));
  for (const auto& [key, path] :
       {std::pair("lspServers", ".lsp.json"), std::pair("outputStyles", "output-styles"),
        std::pair("monitors", "monitors"), std::pair("workflows", "workflows")}) {
    if (manifest.contains(key) || plugin.holds(path))
      plugin.leave_out(concat("its ", key, ", which Tenon does not have"));
  }
  if (!member(manifest, "dependencies").empty())
    plugin.leave_out(concat("the plugins that it depends on, which you install yourself: ",
                            dump(manifest["dependencies"])));
  return {};
}

Result<> read_gemini_extension(Plugin& plugin, const Json& manifest) {
  plugin.add_skills("skills");
  plugin.add_commands("commands");
  plugin.add_agents("agents");
  Json servers = mcp::servers_in(manifest, false);
  for (Json& server : servers) {
    // An extension's settings reach its servers as variables.
    for (const Json& setting : server.contains("command") ? member(manifest, "settings") : Json()) {
      if (const auto name = text_of(setting, "envVar");
          !name.empty() && (server["env"].is_null() || server["env"].is_object()))
        server["env"].emplace(name, concat("${", name, ":-}"));
    }
  }
  plugin.add_servers({{"mcpServers", std::move(servers)}});
  plugin.add_hooks("hooks/hooks.json", 0.001);
  for (const std::string& path : paths_in(manifest.value("contextFileName", Json("GEMINI.md"))))
    plugin.add_instructions(path);
  if (manifest.contains("excludeTools"))
    plugin.leave_out("excludeTools. Tenon has permissions.tools.deny for that");
  return {};
}

/// MCP Bundles, and the Desktop Extensions before them.
Result<> read_mcpb(Plugin& plugin, const Json& manifest) {
  const Json& server = member(manifest, "server");
  Json entry = member(server, "mcp_config").is_object() ? server["mcp_config"] : Json::object();
  if (const Json& own = member(member(entry, "platform_overrides"), "linux"); own.is_object())
    entry.merge_patch(Json(own));
  if (!entry.contains("command") && text_of(server, "type") == "uv")
    entry.update({{"command", "uv"},
                  {"args", {"run", "--directory", "${__dirname}", text_of(server, "entry_point")}}});
  const Json& platforms = member(member(manifest, "compatibility"), "platforms");
  if (!platforms.empty() && !has(platforms, Json("linux")))
    return fail(Code::unavailable, concat("it is only for ", one_line(dump(platforms))),
                "Ask its author for one that runs on Linux.");
  entry.emplace("cwd", ".");
  plugin.add_servers({{"mcpServers", {{skills::as_slug(plugin.name), std::move(entry)}}}},
                     member(manifest, "user_config"));
  return {};
}

/// One skill, or a repository of them.
Result<> read_skills(Plugin& plugin, const Json& /*manifest*/) {
  if (skills::is_skill(plugin.folder())) plugin.add_skills(".");
  return {};
}

struct Format {
  const char* name;
  /// Its manifest, and a text that this must hold.
  const char* file;
  const char* mark;
  Result<> (*read)(Plugin&, const Json& manifest);
};

constexpr std::array formats{Format{"Agent Plugins", "plugin.json", "agent-plugins.org", read_agent_plugin},
                             Format{"Claude Code", ".claude-plugin/plugin.json", "", read_claude_plugin},
                             Format{"Codex", ".codex-plugin/plugin.json", "", read_claude_plugin},
                             Format{"Gemini", "gemini-extension.json", "", read_gemini_extension},
                             Format{"MCPB", "manifest.json", "entry_point", read_mcpb},
                             Format{"Claude Code", ".cursor-plugin/plugin.json", "", read_claude_plugin},
                             Format{"Claude Code", ".github/plugin/plugin.json", "", read_claude_plugin},
                             Format{"Claude Code", "plugin.json", "\"name\"", read_claude_plugin}};

std::optional<Format> format_of(const Plugin& plugin, const Json& entry) {
  const auto is_its = [&](const Format& it) {
    return plugin.holds(it.file) && contains(plugin.text(it.file).value_or(""), it.mark);
  };
  if (const auto* found = std::ranges::find_if(formats, is_its); found != formats.end()) return *found;
  if (plugin.holds(manifest_name) && !skills::is_skill(plugin.folder())) return std::nullopt;
  // Claude Code needs no manifest.
  const auto is_there = [&](const char* path) { return plugin.holds(path); };
  if (!skills::is_skill(plugin.folder()) &&
      (entry.is_object() ||
       std::ranges::any_of(std::array{"skills", "commands", "agents", "hooks/hooks.json", ".mcp.json"},
                           is_there)))
    return Format{"Claude Code", "", "", read_claude_plugin};
  return Format{"Agent Skills", "", "", read_skills};
}

}  // namespace

Result<std::optional<ReadPlugin>> read_plugin(const fs::path& folder, const fs::path& top,
                                              const Json& entry) {
  Plugin plugin(folder, top);
  const auto format = format_of(plugin, entry);
  if (!format) return std::nullopt;
  TENON_TRY(own, *format->file == '\0' ? Json::object() : plugin.json(format->file));
  if (!own.is_object())
    return fail(Code::validation, concat(format->file, " holds no object"), "Report this to its author.");
  plugin.name = text_of(entry, "name");
  plugin.describe(own);
  plugin.describe(entry);
  if (entry.is_object()) {
    own["listsItsSkills"] = entry.contains("skills") && !own.contains("name");
    for (const auto& [key, value] : entry.items()) {
      const bool adds =
          own.contains(key) && has(std::array{"skills", "commands", "agents", "mcpServers", "hooks"}, key);
      if (adds && !value.is_object()) {
        own[key] = Json::array({own[key], value});
      } else if (!own.contains(key) || value.is_object()) {
        own[key] = value;
      }
    }
  }
  TENON_CHECK(format->read(plugin, own));
  // Skills are also published at the top, or below a name of the author's choice.
  const bool is_source =
      *format->file == '\0' && !entry.is_object() &&
      (plugin.holds(".claude-plugin/marketplace.json") || plugin.holds(".agents/plugins/marketplace.json"));
  if (plugin.is_empty() && !is_source) plugin.add_skills(".");
  if (plugin.is_empty() && *format->file == '\0' && !entry.is_object()) {
    return fail(Code::not_found, "it holds no module, plugin or skill",
                is_source ? "It lists plugins. Add it with `tenon bundle source add`."
                          : "Name the folder that has the manifest or the SKILL.md.");
  }
  if (plugin.name.empty()) plugin.name = folder.filename();
  return ReadPlugin{std::move(plugin), format->name};
}

}  // namespace tenon::bundle
