// Each tool of each server, as a tool and a verb.
#include <set>

#include "contributions.hpp"
#include "servers.hpp"
#include "tenon/contracts/mcp_servers.hpp"

namespace tenon::mcp {
namespace {

/// What the strictest providers take.
constexpr std::size_t longest_tool_name = 64;
/// The words after `mcp` that Tenon keeps.
constexpr std::array own_words{"add", "call", "config", "list", "login", "logout", "remove", "serve"};

std::string as_word(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char it) { return it >= 0x80 || (std::isalnum(it) == 0 && it != '-'); }, '_');
  return name.empty() || name.starts_with('-') ? '_' + name : name;
}

/// A name that is too long, or taken, ends in a digest of what it stands for.
std::string free_name(std::set<std::string>& taken, std::string name, std::size_t longest,
                      const std::string& origin) {
  for (std::string seed = origin; name.size() > longest || !taken.insert(name).second; seed += '+')
    name = concat(name.substr(0, longest - 7), '_', short_digest(seed).substr(0, 6));
  return name;
}

/// Its structured content, else its text, else its blocks. A model is shown the member "image".
Reply reply_of(Json result, bool wants_text) {
  Reply reply{.status = static_cast<std::uint8_t>(is_true(result, "isError"))};
  std::vector<std::string_view> texts;
  Json blocks = Json::array();
  for (const Json& block : member(result, "content")) {
    if (!is_block(block)) continue;
    if (text_of(block, "type") == "text") texts.push_back(text_of(block, "text"));
    if (text_of(block, "type") == "image" && reply.json.is_null()) {
      reply.json["image"] = {{"mediaType", block["mimeType"]}, {"data", block["data"]}};
    } else {
      blocks.push_back(block);
    }
  }
  const std::string text = join(texts, "\n");
  const bool only_text = reply.json.is_null() && texts.size() == blocks.size();
  if (wants_text && only_text && !text.empty())
    reply.bytes = printable(text.ends_with('\n') ? text : text + '\n');
  if (!member(result, "structuredContent").is_null()) {
    reply.json = std::move(result["structuredContent"]);
  } else if (only_text) {
    reply.json = text;
  } else {
    reply.json["content"] = std::move(blocks);
  }
  return reply;
}

/// A remote server's paths are another machine's, so the host must not take them for this one's.
Json without_path_formats(Json schema) {
  if (text_of(schema, "format") == "path") schema.erase("format");
  if (!schema.is_structured()) return schema;
  for (Json& part : schema) part = without_path_formats(std::move(part));
  return schema;
}

void mount_tools(Module& module, Server& server, const ToolCatalog& catalog, std::set<std::string>& taken) {
  const std::string word = as_word(server.name());
  for (const RemoteTool& tool : catalog.tools) {
    const Decision decision = server.decide(tool.name);
    if (decision == Decision::deny) continue;
    const std::string origin = concat(server.name(), '/', tool.name);
    const std::string verb =
        concat("mcp ", word, has(own_words, word) ? "-server " : " ", as_word(tool.name));
    auto declared = module.verb(free_name(taken, verb, 256, origin), tool.description,
                                [&server, name = tool.name](const Json& input, Call& call) -> Result<Reply> {
                                  TENON_TRY(result, server.call_tool(call, name, input));
                                  return reply_of(std::move(result), call.wants_text());
                                });
    declared
        .tool_name(
            free_name(taken, concat("mcp__", word, "__", as_word(tool.name)), longest_tool_name, origin))
        .input_schema(server.is_remote() ? without_path_formats(tool.input_schema) : tool.input_schema)
        .audience(Audience::all)
        .untrusted();
    if (tool.output_schema) declared.output_schema(*tool.output_schema);
    if (decision == Decision::allow) continue;
    declared.needs_approval().set(
        "approvalDetails", Json{{"byRule", decision == Decision::ask}, {"setting", "permissions.mcp"}});
  }
}

Result<> mount_all(Instance& instance, Module& module) {
  auto& servers = instance.state<Servers>();
  if (!std::ranges::all_of(servers.all, [](Server& server) { return server.catalog().has_value(); })) {
    servers.for_each([](Server& server) {
      if (!server.catalog()) server.refresh(nullptr);
    });
  }
  std::set<std::string> taken;
  for (Server& server : servers.all) {
    const auto catalog = *server.catalog();
    if (catalog) mount_tools(module, server, *catalog, taken);
    if (!catalog) instance.log_warning(catalog.error().message, ". ", catalog.error().hint);
  }
  return {};
}

Result<std::vector<Mount>> describe_mounts(const MountQuery& query, Call& call) {
  auto& servers = call.state<Servers>();
  if (query.refresh) servers.for_each([&](Server& server) { server.refresh(&call); });
  std::vector<Mount> mounts;
  for (Server& server : servers.all) mounts.push_back(server.describe());
  return mounts;
}

}  // namespace

void add_mounts(Module& module) {
  module.contribute(std::string(mounts_kind), "mounts", describe_mounts);
  module.dynamic(mount_all);
}

}  // namespace tenon::mcp
