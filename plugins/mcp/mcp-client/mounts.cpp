#include "mounts.hpp"

#include "tenon/contracts/mcp.hpp"
#include "tenon/support/content.hpp"

namespace tenon::mcp {
namespace {

/// What the strictest providers take.
constexpr std::size_t longest_tool_name = 64;
constexpr std::size_t digest_room = 7;
/// The words after `mcp` that Tenon keeps.
constexpr std::array own_words{"add",   "allow",  "call",   "config", "list",
                               "login", "logout", "remove", "serve"};

std::string as_word(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char it) { return it >= 0x80 || (std::isalnum(it) == 0 && it != '-'); }, '_');
  return name.empty() || name.starts_with('-') ? '_' + name : name;
}

std::string verb_start(const std::string& word) {
  return concat("mcp ", word, has(own_words, word) ? "-server " : " ");
}

/// A name that is too long, or taken, ends in a digest of what it stands for.
std::string free_name(std::set<std::string>& taken, std::string name, std::size_t longest,
                      const std::string& origin) {
  for (std::string seed = origin; name.size() > longest || !taken.insert(name).second; seed += '+')
    name = concat(name.substr(0, longest - digest_room), '_', short_digest(seed).substr(0, digest_room - 1));
  return name;
}

/// Its text, or its structure where the text only repeats that. Otherwise nothing of it may be dropped.
Reply reply_of(Json result, bool wants_text) {
  Reply reply{.status = static_cast<std::uint8_t>(is_true(result, "isError"))};
  Json blocks = Json::array();
  std::vector<std::string> texts;
  for (Json& block : result["content"]) {
    if (!is_block(block)) continue;
    if (text_of(block, "type") == "text") texts.push_back(block["text"]);
    blocks.push_back(std::move(block));
  }
  Json& structure = result["structuredContent"];
  const std::string text = join(texts, "\n");
  const bool only_text = texts.size() == blocks.size();
  const bool is_repeated =
      text.empty() || parse_json(text) == structure ||
      (structure.is_object() && structure.size() == 1 && structure.front() == Json(text));
  if (only_text && (structure.is_null() || is_repeated)) {
    if (wants_text && !text.empty()) reply.bytes = printable(text.ends_with('\n') ? text : text + '\n');
    reply.json = structure.is_null() ? Json(text) : std::move(structure);
    return reply;
  }
  reply.json["content"] = std::move(blocks);
  if (!structure.is_null()) reply.json["structuredContent"] = std::move(structure);
  return reply;
}

/// A remote server's paths are another machine's, so the host must not take them for this one's.
Json without_path_formats(Json schema) {
  if (text_of(schema, "format") == "path") schema.erase("format");
  if (!schema.is_structured()) return schema;
  for (Json& part : schema) part = without_path_formats(std::move(part));
  return schema;
}

using Handler = std::function<Result<Json>(const Json& input, Call& call)>;

void mount_tool(Module& module, Server& server, const RemoteTool& tool, std::set<std::string>& taken,
                Handler handler, std::string_view guide = {}) {
  const Decision decision = server.decide(tool.name);
  if (decision == Decision::deny) return;
  const std::string word = as_word(server.name());
  const std::string origin = concat(server.name(), '/', tool.name);
  const std::string verb = verb_start(word) + as_word(tool.name);
  auto declared =
      module.verb(free_name(taken, verb, 256, origin), tool.description,
                  [handler = std::move(handler)](const Json& input, Call& call) -> Result<Reply> {
                    TENON_TRY(result, handler(input, call));
                    return reply_of(result.is_object() ? std::move(result) : Json(), call.wants_text());
                  });
  // No output schema: a call that has run must not fail for the form of its result.
  declared
      .tool_name(free_name(taken, concat("mcp__", word, "__", as_word(tool.name)), longest_tool_name, origin))
      .input_schema(server.is_remote() ? without_path_formats(tool.input_schema) : tool.input_schema)
      .audience(Audience::all)
      .untrusted()
      .set("group", word);
  if (!guide.empty()) declared.set("guide", guide);
  if (decision == Decision::allow) return;
  declared.needs_approval().set("approvalDetails",
                                Json{{"byRule", decision == Decision::ask}, {"setting", "permissions.mcp"}});
}

void mount_prompts(Module& module, Server& server, const ToolCatalog& catalog, std::set<std::string>& taken) {
  for (const Json& listed : catalog.prompts) {
    const std::string name(text_of(listed, "name"));
    const auto prompt = decode<Prompt>(listed);
    if (name.empty() || !prompt || server.decide(name) == Decision::deny) continue;
    const auto get = [&server, name](const Json& arguments, Call& call) {
      return server.ask(call, "prompts/get", {{"name", name}, {"arguments", arguments}})
          .map([](const Json& it) { return member(it, "messages"); });
    };
    const auto own = concat("prompt mcp__", as_word(server.name()), "__", as_word(name));
    module
        .contribute(std::string(prompt_kind), free_name(taken, own, 256, name).substr(own.find(' ') + 1), get)
        .set("description", prompt->description)
        .set("arguments", encode(prompt->arguments));
  }
}

/// A model has no other way to them than a tool.
void mount_resources(Module& module, Server& server, const ToolCatalog& catalog,
                     std::set<std::string>& taken) {
  constexpr std::string_view tool_name = "read_resource";
  if (catalog.resources.empty() || server.decide(tool_name) == Decision::deny) return;
  const auto read_one = [&server](const ResourceQuery& query, Call& call) -> Result<Reply> {
    TENON_TRY(result, server.ask(call, "resources/read", {{"uri", query.uri}}));
    Reply reply{""};
    for (const Json& part : member(result, "contents")) {
      reply.json.get_ref<std::string&>() += text_of(part, "text");
      if (reply.bytes.empty()) reply.bytes = from_base64(text_of(part, "blob")).value_or("");
    }
    return reply;
  };
  std::string listing;
  for (const Json& it : catalog.resources) {
    const std::string uri(text_of(it, "uri", text_of(it, "uriTemplate")));
    if (uri.empty() || !taken.insert("resource " + uri).second) continue;
    listing += concat(uri, ": ", excerpt(text_of(it, "description", text_of(it, "name"))), '\n');
    module
        .contribute(std::string(resource_kind), concat(as_word(server.name()), ' ', short_digest(uri)),
                    read_one)
        .set("uri", uri)
        .set("description", text_of(it, "description", text_of(it, "name")))
        .set("mimeType", text_of(it, "mimeType", "text/plain"));
  }
  const RemoteTool tool{std::string(tool_name),
                        "Reads one of the server's resources. Without a URI, it lists them.",
                        {{"type", "object"}, {"properties", {{"uri", {{"type", "string"}}}}}}};
  mount_tool(module, server, tool, taken, [&server, listing](const Json& input, Call& call) -> Result<Json> {
    if (text_of(input, "uri").empty()) return content({text_block(listing)});
    TENON_TRY(result, server.ask(call, "resources/read", {{"uri", input["uri"]}}));
    std::vector<Json> blocks;
    for (const Json& part : member(result, "contents")) {
      const bool is_picture = part.contains("blob") && text_of(part, "mimeType").starts_with("image/");
      blocks.push_back(is_picture
                           ? Json{{"type", "image"}, {"mimeType", part["mimeType"]}, {"data", part["blob"]}}
                       : part.contains("text") ? text_block(text_of(part, "text"))
                                               : Json{{"type", "resource"}, {"resource", part}});
    }
    return content(std::move(blocks));
  });
}

void mount_server(Module& module, Server& server, const ToolCatalog& catalog, std::set<std::string>& taken) {
  std::string_view guide = catalog.instructions;
  for (const RemoteTool& tool : catalog.tools) {
    mount_tool(
        module, server, tool, taken,
        [&server, name = tool.name](const Json& input, Call& call) {
          return server.call_tool(call, name, input);
        },
        server.decide(tool.name) == Decision::deny ? "" : std::exchange(guide, {}));
  }
  mount_prompts(module, server, catalog, taken);
  mount_resources(module, server, catalog, taken);
  const auto is_mounted = [&](const RemoteTool& it) { return server.decide(it.name) != Decision::deny; };
  if (!catalog.instructions.empty() && std::ranges::any_of(catalog.tools, is_mounted))
    module.fragment(concat("The MCP server ", as_word(server.name()), ", in its own words"),
                    instructions_priority, catalog.instructions);
}

}  // namespace

std::string word_for(const Server& server) {
  return as_word(server.name());
}

bool may_have(const Server& server, std::string_view name) {
  const std::string word = as_word(server.name());
  return name.starts_with(concat("mcp__", word, "__").substr(0, longest_tool_name - digest_room)) ||
         concat(name, ' ').starts_with(verb_start(word));
}

void mount_listed(const Link& link, Module& module, Server& server, std::set<std::string>& taken) {
  const auto catalog = *server.catalog();
  if (catalog) mount_server(module, server, *catalog, taken);
  if (!catalog) link.log_warning(catalog.error().message, ". ", catalog.error().hint);
}

}  // namespace tenon::mcp
