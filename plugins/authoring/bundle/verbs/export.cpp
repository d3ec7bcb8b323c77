// `bundle export`: a module in another agent's format. Its code stays a module, which Tenon serves over MCP.
#include "common/replacing.hpp"
#include "common/skill_files.hpp"
#include "format/folder.hpp"
#include "sources/zip.hpp"
#include "store/disk.hpp"
#include "verbs/verbs.hpp"

namespace tenon::bundle {
namespace {

enum class Target : std::uint8_t { agent_plugin, claude, mcpb };
constexpr auto names_of(Target /*any*/) {
  return std::array{"agent-plugin", "claude", "mcpb"};
}

struct ExportInput {
  std::string name;
  Target format = Target::agent_plugin;
  std::string output;
  static constexpr auto fields = tenon::fields(
      field("name", &ExportInput::name, "A module's name, or its folder").positional(),
      field("format", &ExportInput::format),
      field("output", &ExportInput::output, "A new folder, or for mcpb a file").short_flag('o').path());
};

struct Exported {
  std::string name;
  std::string output;
  static constexpr auto fields =
      tenon::fields(field("name", &Exported::name), field("output", &Exported::output));
};

constexpr const char* launcher = "server/start";

/// The client asks its own user about each call, and the module runs confined.
std::string launcher_text(const std::string& module) {
  return replace_all(R"sh(#!/bin/sh
# Serves the module @ over MCP.
# pipx and uv put it here, and an agent that a desktop started may not have that folder on its PATH.
PATH=$PATH:${HOME:-/}/.local/bin
command -v tenon >/dev/null || { echo 'This plugin needs Tenon. Install it, and put it on the PATH.' >&2; exit 127; }
export TENON_MODULE_PATH="$(cd "$(dirname "$0")/../modules" && pwd)" TENON_MODULES_WORKERS=@ TENON_MODULES_ENABLED=@
exec tenon mcp serve --modules @ --approvals client
)sh",
                     "@", module);
}

/// As MCP names them.
Json tools_of(const Json& manifest) {
  Json tools = Json::array();
  for (const Json& it : descriptors_in(manifest)) {
    const bool is_lone_verb =
        text_of(it, "kind") == "verb" && !it.contains("twin") && text_of(it, "audience", "staff") != "staff";
    if (text_of(it, "kind") != "tool" && !is_lone_verb) continue;
    const std::string name(text_of(it, "name"));
    tools.push_back({{"name", is_lone_verb ? replace_all(replace_all(name, " ", "_"), "-", "_") : name},
                     {"description", trim(concat(text_of(it, "description"), ' ', text_of(it, "prompt")))}});
  }
  return tools;
}

std::string skill_text(const Json& manifest, const std::string& name, const std::string& description) {
  const Json tools = tools_of(manifest);
  std::vector<std::string_view> purposes;
  std::string body = tools.empty() ? "" : concat("The MCP server `", name, "` has these tools:\n\n");
  for (const Json& it : tools) {
    body += concat("- `", text_of(it, "name"), "`: ", text_of(it, "description"), '\n');
    purposes.push_back(trim(split(text_of(it, "description"), '\n').front(), "."));
  }
  for (const Json& it : descriptors_in(manifest)) {
    if (text_of(it, "kind") == "agentsMd" && it.contains("text"))
      body += concat('\n', trim(text_of(it, "text")), '\n');
  }
  if (contains(body, "`tenon ")) body += "\nA command `tenon A B` is the tool `A_B` here.\n";
  const std::string when =
      concat(trim(description, "."), purposes.empty() ? "" : ". Use it for: ", join(purposes, "; "), '.');
  return concat("---\nname: ", name, "\ndescription: ", dump(utf8_prefix(when, 1024)), "\n---\n\n# ", name,
                "\n\n", body);
}

void add_manifests(ZippedFiles& files, Target target, Json head, const Json& tools) {
  const std::string name = head["name"];
  const auto add = [&](const char* path, const Json& value) { files[path] = {dump(value, 2) + '\n'}; };
  const auto with_server = [&](Json file, Json server) {
    file["mcpServers"][name] = std::move(server);
    return file;
  };
  if (target == Target::agent_plugin) {
    head["$schema"] = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json";
    add("plugin.json", head);
    add("mcp.json", with_server({{"$schema", "https://agent-plugins.org/schemas/1.0.0/mcp.schema.json"}},
                                {{"type", "stdio"}, {"command", concat("./", launcher)}}));
  } else if (target == Target::claude) {
    add(".claude-plugin/plugin.json", head);
    add(".mcp.json", with_server(Json::object(), {{"command", concat("${CLAUDE_PLUGIN_ROOT}/", launcher)}}));
  } else {
    const Json config{{"command", "sh"}, {"args", Json::array({concat("${__dirname}/", launcher)})}};
    head.update({{"manifest_version", "0.3"},
                 {"tools", tools},
                 {"tools_generated", true},
                 {"compatibility", {{"platforms", Json::array({"linux"})}}},
                 {"server", {{"type", "binary"}, {"entry_point", launcher}, {"mcp_config", config}}}});
    add("manifest.json", head);
  }
}

/// A module's own skills are copied to where the other agent looks, and the one that is generated yields to
/// them.
ZippedFiles files_of(const Gathered& module, const std::string& name, const std::string& description) {
  const Json& manifest = module.manifest.document;
  ZippedFiles files{{launcher, {launcher_text(module.manifest.name), true}}};
  for (const File& file : module.build.files) {
    const ZippedFile copy{module.contents.at(module.build.entry(file)), file.executable};
    files[concat("modules/", module.manifest.name, '/', file.path)] = copy;
    for (const Json& it : descriptors_in(manifest)) {
      const fs::path folder = it.value("folder", concat("skills/", text_of(it, "name")));
      const std::string inner = fs::path(file.path).lexically_relative(folder.lexically_normal());
      if (text_of(it, "kind") == "skill" && !inner.starts_with("..") && file.path != manifest_name)
        files[concat("skills/", skills::as_slug(text_of(it, "name")), '/', inner)] = copy;
    }
  }
  files.emplace(concat("skills/", name, "/SKILL.md"), ZippedFile{skill_text(manifest, name, description)});
  return files;
}

Result<> write_folder(const fs::path& folder, const ZippedFiles& files) {
  const fs::path work = folder.parent_path() / concat('.', random_token());
  Result<> written;
  for (const auto& [path, file] : files)
    if (written)
      written =
          replace_file(work / path, file.content, {.mode = file.executable ? 0755 : 0644, .durable = false});
  // This replaces an empty folder and nothing else.
  if (written && ::rename(work.c_str(), folder.c_str()) != 0)
    written = fail(Code::conflict, system_error("create", folder.native()).message,
                   "Name a folder that does not exist yet.");
  remove_tree(work);
  return written;
}

Result<Exported> export_module(const ExportInput& input, Call& call) {
  fs::path folder = call.instance().start_folder() / input.name;
  const auto info = call.call("verb", "module info", Json{{"name", input.name}});
  // An installed module's folder is a link.
  if (std::error_code ignored; info) folder = fs::weakly_canonical(text_of(*info, "folder"), ignored);
  if (!info && ::access(folder.c_str(), F_OK) != 0) return fail(info.error());
  auto room = size_limit(call.instance());
  TENON_TRY(module, gather_module(call, folder, input.output, room));
  const std::string name = skills::as_slug(module.manifest.name);
  const std::string description(text_of(module.manifest.document, "description", name));
  ZippedFiles files = files_of(module, name, description);
  const Json head{{"name", name},
                  {"version", module.manifest.version},
                  {"description", description},
                  {"author", {{"name", concat("The authors of ", name)}}}};
  add_manifests(files, input.format, head, tools_of(module.manifest.document));
  const fs::path output = (fs::path(input.output) / "").lexically_normal().parent_path();
  TENON_CHECK(input.format == Target::mcpb
                  ? zip(files).and_then([&](const std::string& it) { return replace_file(output, it); })
                  : write_folder(output, files));
  return Exported{name, output};
}

}  // namespace

void add_export(Module& module) {
  module.verb("bundle export", "Write a module as another agent's plugin", export_module)
      .render([](const Exported& it) {
        return concat("Wrote ", it.name, " to ", one_line(it.output),
                      ". It needs Tenon on the PATH where it runs.\n");
      });
}

}  // namespace tenon::bundle
